// A small Kubernetes client over plain objects. Tests need the server's own refusals, dry runs and impersonation,
// with no client-side model in between.

import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Connection {
  readonly server: string;
  readonly ca: string;
  readonly token: string;
  /** Where kubeconfig files go. */
  readonly dir: string;
  readonly as?: { readonly user: string; readonly groups: readonly string[] };
}

export interface Kind {
  readonly apiVersion: string;
  readonly kind: string;
}

export interface Ref extends Kind {
  readonly [field: string]: unknown;
  readonly metadata: { readonly name?: string; readonly namespace?: string; readonly [field: string]: unknown };
}

interface WriteOptions {
  readonly dryRun?: boolean;
  readonly subresource?: string;
  readonly fieldManager?: string;
}

export class KubeError extends Error {
  readonly status: number;
  readonly reason: string;
  readonly causes: { field?: string; reason?: string; message: string }[];

  constructor(status: number, body: any) {
    super(body.message);
    this.status = status;
    this.reason = body.reason ?? '';
    this.causes = body.details?.causes ?? [];
  }
}

const agent = new Agent({ keepAlive: true, timeout: 30_000 });
const discovered = new Map<string, { name: string; namespaced: boolean }>();

function query(parameters: Record<string, string | undefined>): string {
  return `?${new URLSearchParams(Object.entries(parameters).filter((entry): entry is [string, string] => !!entry[1]))}`;
}

function writeQuery({ dryRun, fieldManager = 'e2e' }: WriteOptions, force?: 'true'): string {
  return query({ fieldManager, fieldValidation: 'Strict', dryRun: dryRun ? 'All' : undefined, force });
}

function ignoreNotFound(error: unknown): undefined {
  if (error instanceof KubeError && error.status === 404) return undefined;
  throw error;
}

export class Kube {
  readonly connection: Connection;

  constructor(connection: Connection) {
    this.connection = connection;
  }

  /** The same cluster, as another user. */
  as(user: string, groups: readonly string[] = []): Kube {
    return new Kube({ ...this.connection, as: { user, groups } });
  }

  /** Writes a kubeconfig for this identity, and returns its path. */
  writeKubeconfig(): string {
    const { server, ca, token, dir, as } = this.connection;
    const path = join(dir, `kubeconfig-${randomUUID()}`);
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': 'e2e',
      contexts: [{ name: 'e2e', context: { cluster: 'e2e', user: 'e2e' } }],
      clusters: [{ name: 'e2e', cluster: { server, 'certificate-authority-data': btoa(ca) } }],
      users: [{ name: 'e2e', user: { token, ...(as && { as: as.user, 'as-groups': as.groups }) } }],
    };
    writeFileSync(path, JSON.stringify(config), { mode: 0o600 });
    return path;
  }

  /** JSON answers are parsed, and others returned as text. */
  async request(method: string, path: string, body?: unknown, contentType = 'application/json'): Promise<any> {
    const response = await this.#send(method, path, { body, contentType });
    const raw = await text(response);
    const answer = response.headers['content-type']?.includes('json') ? JSON.parse(raw) : raw;
    const status = response.statusCode!;
    if (status === 429) return sleep(500).then(() => this.request(method, path, body, contentType));
    if (status >= 400) throw new KubeError(status, typeof answer === 'string' ? { message: answer } : answer);
    return answer;
  }

  /** Undefined if there is no such object. */
  async get(ref: Ref): Promise<any> {
    return this.request('GET', await this.#path(ref)).catch(ignoreNotFound);
  }

  async list(kind: Kind, where: { namespace?: string; labels?: Record<string, string> } = {}): Promise<any[]> {
    const labelSelector = Object.entries(where.labels ?? {})
      .map(([key, value]) => `${key}=${value}`)
      .join(',');
    const path = await this.#collection(kind, where.namespace);
    const { items } = await this.request('GET', path + query({ labelSelector }));
    return items.map((item: object) => ({ apiVersion: kind.apiVersion, kind: kind.kind, ...item }));
  }

  async create(object: Ref, options: WriteOptions = {}): Promise<any> {
    const path = await this.#collection(object, object.metadata.namespace);
    return this.request('POST', path + writeQuery(options), object);
  }

  /** A forced server-side apply. */
  async apply(object: Ref, options: WriteOptions = {}): Promise<any> {
    const path = (await this.#path(object, options.subresource)) + writeQuery(options, 'true');
    return this.request('PATCH', path, object, 'application/apply-patch+yaml');
  }

  async replace(object: Ref, options: WriteOptions = {}): Promise<any> {
    return this.request('PUT', (await this.#path(object, options.subresource)) + writeQuery(options), object);
  }

  /** An array is a JSON patch, and an object a merge patch. */
  async patch(ref: Ref, patch: object, options: WriteOptions = {}): Promise<any> {
    const type = Array.isArray(patch) ? 'application/json-patch+json' : 'application/merge-patch+json';
    return this.request('PATCH', (await this.#path(ref, options.subresource)) + writeQuery(options), patch, type);
  }

  /** An object that is already gone is no error. */
  async delete(ref: Ref, { propagationPolicy, dryRun }: { propagationPolicy?: string; dryRun?: boolean } = {}) {
    const path = (await this.#path(ref)) + query({ propagationPolicy, dryRun: dryRun ? 'All' : undefined });
    await this.request('DELETE', path).catch(ignoreNotFound);
  }

  async namespace(name: string): Promise<string> {
    await this.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
    return name;
  }

  /** Whether discovery lists the kind yet. */
  async serves(kind: Kind): Promise<boolean> {
    return (await this.#collection(kind).catch(ignoreNotFound)) !== undefined;
  }

  /** Reports every object of a kind, then each change, until the signal fires. It starts over if the stream breaks. */
  async watch(kind: Kind, signal: AbortSignal, onEvent: (type: string, object: any) => void): Promise<void> {
    // Version 0 starts from the server's cache. Asking for the latest times out on a quiet kind, with an etcd this old.
    const path = `${await this.#collection(kind)}?watch=true&resourceVersion=0`;
    while (!signal.aborted) {
      try {
        const response = await this.#send('GET', path, { signal });
        for await (const line of createInterface({ input: response })) {
          const { type, object } = JSON.parse(line);
          if (type && type !== 'ERROR') onEvent(type, object);
        }
      } catch (error) {
        if (!(error instanceof Error && 'code' in error)) throw error;
      }
      await sleep(200);
    }
  }

  #send(method: string, path: string, options: { body?: unknown; contentType?: string; signal?: AbortSignal }) {
    const { server, ca, token, as } = this.connection;
    const headers = {
      authorization: `Bearer ${token}`,
      ...(options.body !== undefined && { 'content-type': options.contentType }),
      ...(as && { 'impersonate-user': as.user }),
      ...(as?.groups.length && { 'impersonate-group': [...as.groups] }),
    };
    return new Promise<IncomingMessage>((resolve, reject) => {
      request(server + path, { method, ca, agent, headers, signal: options.signal }, resolve)
        .on('error', reject)
        .end(Buffer.isBuffer(options.body) ? options.body : JSON.stringify(options.body));
    });
  }

  async #collection({ apiVersion, kind }: Kind, namespace?: string): Promise<string> {
    const root = apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
    const key = (name: string) => `${this.connection.server}${root} ${name}`;
    if (!discovered.has(key(kind))) {
      const { resources } = await this.request('GET', root);
      for (const resource of resources) if (!resource.name.includes('/')) discovered.set(key(resource.kind), resource);
    }
    const resource = discovered.get(key(kind));
    if (!resource) throw new KubeError(404, { message: `The cluster does not serve ${kind} in ${apiVersion}.` });
    return `${root}${resource.namespaced && namespace ? `/namespaces/${namespace}` : ''}/${resource.name}`;
  }

  async #path(ref: Ref, subresource?: string): Promise<string> {
    const collection = await this.#collection(ref, ref.metadata.namespace);
    return `${collection}/${encodeURIComponent(ref.metadata.name!)}${subresource ? `/${subresource}` : ''}`;
  }
}
