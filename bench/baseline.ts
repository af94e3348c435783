// The cost of moving the bytes: a stock SDK function that decodes the request and returns a ready-made response.
// It is given our function's responses, and picks one by the request's tag.

import { readFileSync } from 'node:fs';
import {
  FunctionRunner,
  getServerCredentials,
  newGrpcServer,
  RunFunctionResponse,
} from '@crossplane-org/function-sdk-typescript';
import { pino } from 'pino';

const encoded: Record<string, string> = JSON.parse(readFileSync(process.argv[2]!, 'utf8'));
const responses = new Map(
  Object.entries(encoded).map(([key, text]) => [key, RunFunctionResponse.decode(Buffer.from(text, 'base64'))]),
);
const handler = { RunFunction: async ({ meta }) => responses.get(meta.tag.split('#')[0])! };
const logger = pino({ level: 'info' });

// As the SDK's own, but for the limit on requests: its 4 MiB would refuse the largest app.
const server = newGrpcServer(new FunctionRunner(handler, logger), logger);
(server as any).options['grpc.max_receive_message_length'] = 32 * 2 ** 20;
server.bindAsync(
  '127.0.0.1:0',
  getServerCredentials({ tlsServerCertsDir: process.env.TLS_SERVER_CERTS_DIR } as any),
  (error, port) => {
    if (error) throw error;
    console.error(JSON.stringify({ address: `127.0.0.1:${port}` }));
  },
);
