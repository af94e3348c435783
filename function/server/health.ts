// grpc.health.v1.Health. Its messages have one field each, so it needs no generated code.

import {
  type Server,
  type ServerUnaryCall,
  type ServerWritableStream,
  type sendUnaryData,
  status,
} from '@grpc/grpc-js';
import { singleField } from './wire/reader.ts';

const SERVING = 1;
const NOT_SERVING = 2;
const SERVICE_UNKNOWN = 3;

interface Request {
  readonly service: string;
}

type Watch = ServerWritableStream<Request, number>;

export class Health {
  private state = SERVING;
  private readonly names: readonly string[];
  private readonly watches = new Set<Watch>();

  /** Answers for `service`, and for the empty name, which stands for the whole server. */
  constructor(server: Server, service: string) {
    this.names = ['', service];
    const register = (method: string, type: string, handler: Parameters<Server['register']>[1]): boolean =>
      server.register(`/grpc.health.v1.Health/${method}`, handler, encodeState, decodeRequest, type);
    register('Check', 'unary', this.check.bind(this) as never);
    register('Watch', 'serverStream', this.watch.bind(this) as never);
  }

  get serving(): boolean {
    return this.state === SERVING;
  }

  /** Tells each watcher, and ends its stream, which would otherwise hold up the drain. */
  stopServing(): void {
    this.state = NOT_SERVING;
    for (const watch of this.watches) {
      if (this.names.includes(watch.request.service)) watch.write(NOT_SERVING);
      watch.end();
    }
  }

  private check({ request }: ServerUnaryCall<Request, number>, reply: sendUnaryData<number>): void {
    if (this.names.includes(request.service)) reply(null, this.state);
    else reply({ code: status.NOT_FOUND, details: 'No such service.' });
  }

  private watch(watch: Watch): void {
    watch.write(this.names.includes(watch.request.service) ? this.state : SERVICE_UNKNOWN);
    if (!this.serving) {
      watch.end();
      return;
    }
    this.watches.add(watch);
    watch.on('cancelled', () => this.watches.delete(watch));
  }
}

function decodeRequest(request: Buffer): Request {
  return { service: singleField(request, 1).toString() };
}

function encodeState(state: unknown): Buffer {
  return Buffer.from([8, state as number]);
}
