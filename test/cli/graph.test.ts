import { describe, expect, it } from 'vitest';
import { app, ref, share } from '../support/fleet.ts';
import { appdeps, example, fleet } from './run.ts';

const owner = app('shop/stock', {
  sqs: {
    resources: [
      { name: 'levels', sharedWith: [share('web/cart', 'WriteOnly'), share('gone/app')] },
      { name: 'private' },
    ],
  },
  sns: { resources: [{ name: 'news', sharedWith: [share('web/cart')] }] },
});
const cart = app('web/cart', {
  sqs: {
    resources: [{ name: 'inbox', subscribesTo: [ref('shop/stock/news')] }],
    consumes: [ref('shop/stock/levels'), ref('shop/stock/private'), ref('not/there/here')],
  },
  alarms: { enabled: true, snsTopicRef: ref('shop/stock/news') },
});

describe('appdeps graph', () => {
  it('has grants with their levels, subscriptions, alarms, broken references and unused grants', async () => {
    const { code, stdout } = await appdeps('graph', fleet(owner, cart), '-o', 'json');
    const { nodes, edges } = JSON.parse(stdout);
    expect(code).toBe(0);
    expect(edges.map((edge) => Object.values(edge).join(' '))).toEqual([
      'gone/app shop/stock/sqs/levels grant unused ReadOnly',
      'shop/stock/sns/news web/cart/sqs/inbox subscription ok',
      'web/cart not/there/sqs/here grant broken ProducerNotFoundYet',
      'web/cart shop/stock/sns/news alarm ok',
      'web/cart shop/stock/sqs/levels grant ok WriteOnly',
      'web/cart shop/stock/sqs/private grant broken ConsumeNotAuthorized',
    ]);
    expect(nodes.filter(({ state }) => state !== 'ok').map(({ id, state }) => `${id} ${state}`)).toEqual([
      'gone/app missing',
      'not/there/sqs/here missing',
      'web/cart notReady',
    ]);
  });

  it.each([
    ['mermaid', /-\.->/g],
    ['dot', /style=dashed/g],
  ])('dashes the three troubled edges in %s', async (format, dashed) => {
    expect((await appdeps('graph', fleet(owner, cart), '-o', format)).stdout.match(dashed)).toHaveLength(3);
  });
});

describe('appdeps access', () => {
  const ask = async (...args) => JSON.parse((await appdeps('access', ...args, '-o', 'json')).stdout);
  const causes = ({ because }) => because.map(({ file, line }) => `${file.split('/').pop()}:${line}`);

  it('says who can reach a resource, and by which lines', async () => {
    const { access } = await ask(example('sharing'), '--resource', 'catalog/products/s3/photos');
    expect(access.map((entry) => [entry.app, entry.ability, ...causes(entry)])).toEqual([
      ['catalog/products', 'list, read, write, delete', 'products.yaml:19'],
      ['search/indexer', 'list, read', 'products.yaml:24', 'indexer.yaml:10'],
      ['suppliers/importer', 'list, read, write, delete under incoming/', 'products.yaml:26', 'importer.yaml:15'],
    ]);
  });

  it('traces a key to the grant of what it encrypts', async () => {
    const { access } = await ask(example('sharing'), '--app', 'search/indexer');
    const key = access.find(({ resource }) => resource.type === 'kms');
    expect([key.actions, ...causes(key)]).toEqual([['kms:Decrypt'], 'products.yaml:24', 'indexer.yaml:10']);
  });

  it('shows subscriptions and alarms, and leaves out what was asked for and not granted', async () => {
    const { stdout } = await appdeps('access', fleet(owner, cart), '--app', 'web/cart');
    expect(stdout.split('\n').filter((row) => /^ {2}\S/.test(row))).toEqual([
      '  topic shop/stock/news: send alarms',
      '  topic shop/stock/news: receive messages in queue inbox',
      '  queue shop/stock/levels: send',
      '  queue inbox: send, receive',
    ]);
  });

  it('lists a grant that nobody uses', async () => {
    const { unusedGrants } = await ask(fleet(owner, cart), '--resource', 'shop/stock/sqs/levels');
    expect(unusedGrants).toMatchObject([{ grantee: 'gone/app', level: 'ReadOnly' }]);
  });
});
