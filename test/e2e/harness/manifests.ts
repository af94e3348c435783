import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseAllDocuments } from 'yaml';
import type { Kube } from './kube.ts';
import { until } from './until.ts';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

export function parseManifests(text: string): any[] {
  return parseAllDocuments(text)
    .map((document) => document.toJS())
    .filter(Boolean);
}

export function readManifests(file: string): any[] {
  return parseManifests(readFileSync(file, 'utf8'));
}

export function yamlFiles(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.yaml'))
    .sort()
    .map((name) => join(folder, name));
}

/** The API server reads the YAML itself, which is several times quicker than parsing these large files here. */
export async function installCrdFiles(kube: Kube, files: string[]): Promise<any[]> {
  const path = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
  const crds = [];
  for (const file of files) crds.push(await kube.request('POST', path, readFileSync(file), 'application/yaml'));
  for (const crd of crds) await served(kube, crd);
  return crds;
}

/** Waits until discovery lists what a CRD or an XRD defines. */
export async function served(kube: Kube, { spec }: any): Promise<void> {
  for (const version of spec.versions.filter((each: any) => each.served)) {
    for (const { kind } of [spec.names, spec.claimNames].filter(Boolean)) {
      await until(`${kind} to be served`, () => kube.serves({ apiVersion: `${spec.group}/${version.name}`, kind }));
    }
  }
}
