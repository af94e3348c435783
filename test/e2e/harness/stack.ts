// A whole install of one flavour, as processes: the control plane, our function and a stand-in for the provider.

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { apiVersionOf, type Flavour, KINDS, type Kind } from '../../../function/crossplane/kinds.ts';
import { type AwsResource, Cloud } from '../../../function/preview/aws/cloud.ts';
import { Provider, type SeedOptions } from '../../../function/preview/provider/provider.ts';
import { tool } from '../../support/tools.ts';
import { flags, type Plane, startApiServer } from './api-server.ts';
import { installXrds, registerFunction, startCrossplane } from './crossplane.ts';
import type { Kube } from './kube.ts';
import { parseManifests, ROOT, readManifests } from './manifests.ts';
import { freePort, type Program } from './processes.ts';
import { StandInProvider } from './provider.ts';
import { installProviderCrds } from './provider-crds.ts';
import { untilCrossplaneMayWatch } from './rbac.ts';
import { ABROAD, HOME, SETTINGS } from './settings.ts';

/** What a story can do to the parts that have no Kubernetes API. Arguments and results are JSON. */
export type Controls = ReturnType<typeof controlsOf>;

export interface Stack {
  readonly flavour: Flavour;
  /** The admin's client. */
  readonly kube: Kube;
  readonly kubeconfig: string;
  readonly controls: Controls;
}

export interface OwnedStack extends Stack {
  readonly crossplaneMetricsUrl: string;
  stop(): Promise<void>;
}

/** The rest of the folder names packages and pods, and there is neither a registry nor a kubelet here. */
const FROM_INSTALL_FOLDER = /^(ClusterRole|ValidatingAdmissionPolicy)(Binding)?$/;

async function applyInstallFolder(plane: Plane, flavour: Flavour): Promise<void> {
  const built = execFileSync(tool('kubectl'), ['kustomize', join(ROOT, 'package/install', flavour)], {
    encoding: 'utf8',
  });
  for (const object of parseManifests(built)) if (FROM_INSTALL_FOLDER.test(object.kind)) await plane.kube.apply(object);
  await untilCrossplaneMayWatch(plane, 'vpcresources.k8s.aws', 'securitygrouppolicies');
}

/** Applies what the Configuration package holds, and returns the name under which it calls the function. */
async function applyConfiguration(plane: Plane, flavour: Flavour): Promise<string> {
  const read = (folder: string) =>
    [flavour, 'subnet-group-grant'].flatMap((name) => readManifests(join(ROOT, folder, `${name}.yaml`)));
  await installXrds(plane, read('apis'));
  const compositions = read('compositions');
  for (const composition of compositions) await plane.kube.apply(composition);
  return compositions[0].spec.pipeline[0].functionRef.name;
}

async function functionProcess(plane: Plane, certsDir: string) {
  const [port, healthPort] = [await freePort(), await freePort()];
  const tsx = pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href;
  const command = [process.execPath, '--import', tsx, join(ROOT, 'function/cli/main.ts'), 'serve', '--debug'];
  const addresses = flags({ address: `localhost:${port}`, 'health-address': `127.0.0.1:${healthPort}` });
  let program: Program | undefined;
  return {
    port,
    kill: async () => program?.kill(),
    /** How often it has composed the app, by its own log. */
    answers(namespace: string, name: string): number {
      const app = JSON.stringify({ namespace, name });
      const lines = readFileSync(program!.logFile, 'utf8').split('\n');
      return lines.filter((line) => line.includes(app) && line.includes('"outcome":"composed"')).length;
    },
    async start() {
      program = plane.launch('function', [...command, ...addresses], { TLS_SERVER_CERTS_DIR: certsDir });
      await program.until('the function', async () => (await fetch(`http://127.0.0.1:${healthPort}/readyz`)).ok);
    },
  };
}

function controlsOf(
  cloud: Cloud,
  model: Provider,
  provider: StandInProvider,
  server: Awaited<ReturnType<typeof functionProcess>>,
) {
  const blocked = new Set<string>();
  model.fault = (operation, { metadata }) =>
    operation === 'create' && blocked.has(metadata.annotations?.['crossplane.io/external-name'] ?? '')
      ? 'ServiceUnavailable'
      : undefined;
  return {
    killFunction: async () => void (await server.kill()),
    startFunction: async () => void (await server.start()),
    functionAnswers: async (namespace: string, name: string) => server.answers(namespace, name),
    /** Has the provider look at these managed resources now, rather than at its next poll. */
    pollProvider: (uids: string[]) => provider.poll(uids),
    providerRefusals: async () => [...provider.refusals],
    /** While blocked, creating the resource of this external name fails. */
    blockCreation: async (name: string, on: boolean) => void (on ? blocked.add(name) : blocked.delete(name)),
    /** Makes a resource in AWS as somebody else would. */
    seedAws: async (kind: string, options: SeedOptions) => model.seed(kind, options),
    changeAws: async (arn: string, patch: Partial<AwsResource>) => cloud.change(arn, patch),
    awsResource: async (arn: string) => cloud.get(arn),
    awsResources: async (kind?: string) => cloud.all(kind),
    /** Every write to a resource so far. `by` is the kind of the managed resource that made it, if one did. */
    awsWrites: async (arn: string) =>
      cloud.log.filter((write) => write.arn === arn).map(({ action, by }) => ({ action, by: by?.kind })),
  };
}

export async function startStack(flavour: Flavour, { crossplaneArgs = [] as string[] } = {}): Promise<OwnedStack> {
  const plane = await startApiServer();
  try {
    const crossplane = await startCrossplane(plane, { args: crossplaneArgs });
    await installProviderCrds(plane, flavour);
    await applyInstallFolder(plane, flavour);
    await plane.kube.apply(SETTINGS);

    const server = await functionProcess(plane, crossplane.serverCertsDir);
    await server.start();
    await registerFunction(plane, await applyConfiguration(plane, flavour), server.port);

    const cloud = new Cloud();
    const model = new Provider(cloud);
    for (const { providerConfigName, accountId } of [HOME, ABROAD]) {
      model.configs.set(providerConfigName, { accountId, partition: 'aws' });
    }
    const kinds = (Object.keys(KINDS) as Kind[]).map((kind) => ({ kind, apiVersion: apiVersionOf(kind, flavour) }));
    const provider = new StandInProvider(plane.login('provider'), model, kinds);
    plane.onStop(() => provider.stop());

    const { kube, kubeconfig, stop } = plane;
    const controls = controlsOf(cloud, model, provider, server);
    return { flavour, kube, kubeconfig, controls, crossplaneMetricsUrl: crossplane.metricsUrl, stop };
  } catch (error) {
    await plane.stop();
    throw error;
  }
}
