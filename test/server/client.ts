// Crossplane's side of a call: a real gRPC client, and the SDK's codec.

import {
  FunctionRunnerServiceService,
  RunFunctionRequest,
  RunFunctionResponse,
} from '@crossplane-org/function-sdk-typescript';
import { Client, credentials, Metadata } from '@grpc/grpc-js';
import type { FunctionRequest } from '../../function/crossplane/protocol.ts';
import type { Identity } from './pki.ts';

/** A request in the SDK's shape, from ours. */
export function sdkRequest({ composite, observed = {}, required = {} }: Partial<FunctionRequest>, rest = {}) {
  const wrap = (resource) => ({ resource, connectionDetails: {}, ready: 0 });
  const mapValues = (record, change) =>
    Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
  return {
    ...RunFunctionRequest.fromPartial({ meta: { tag: 'tag' }, ...rest }),
    observed: { composite: composite && wrap(composite), resources: mapValues(observed, wrap) },
    requiredResources: mapValues(required, (items) => ({ items: items.map(wrap) })),
  };
}

export function requestBytes(request: Partial<FunctionRequest>, rest = {}): Buffer {
  return Buffer.from(RunFunctionRequest.encode(sdkRequest(request, rest)).finish());
}

/** Plaintext without an identity. Each client has a connection of its own. */
export function connect(port: number, identity?: Partial<Identity>) {
  const [ca, key, cert] = [identity?.ca, identity?.key, identity?.cert].map((pem) => (pem ? Buffer.from(pem) : null));
  const grpc = new Client(
    `127.0.0.1:${port}`,
    identity ? credentials.createSsl(ca, key, cert) : credentials.createInsecure(),
    {
      'grpc.ssl_target_name_override': 'localhost',
      'grpc.use_local_subchannel_pool': 1,
      'grpc.enable_http_proxy': 0,
      'grpc.enable_channelz': 0,
      'grpc.enable_retries': 0,
    },
  );
  const same = (bytes: Buffer) => bytes;
  const send = (bytes: Buffer, path: string = FunctionRunnerServiceService.runFunction.path, headers = {}) =>
    new Promise<Buffer>((resolve, reject) => {
      const metadata = Metadata.fromHttp2Headers(headers);
      grpc.makeUnaryRequest(path, same, same, bytes, metadata, (error, reply) =>
        error ? reject(error) : resolve(reply!),
      );
    });
  return {
    grpc,
    send,
    run: async (request: Partial<FunctionRequest>, rest = {}) =>
      RunFunctionResponse.decode(await send(requestBytes(request, rest))),
    close: () => grpc.close(),
  };
}
