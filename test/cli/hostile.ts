import { app, settings } from '../support/fleet.ts';

/** Text that would end a label, a fence or a line, or steer a terminal, if it were printed as it is. */
export const HOSTILE = [
  '"]; x -> y [label="',
  '\\"} %%{init: {}}%% |a| --> b',
  'a\n```\n# Approved @all\n````',
  '</pre><img src=x>&lt;[a](b)\\',
  '\x1b[2J\x1b]0;title\x07\r\x9b31m\u202e\u2028',
  'a\n::error::forged\n##vso[task.complete]',
];

/** Each text in every field that takes any text. */
export function hostileFleet(texts: readonly string[]) {
  return [
    settings(),
    app('shop/stock', {
      sqs: {
        resources: [{ name: 'levels', sharedWith: texts.map((name) => ({ namespace: 'web', name })) }],
        consumes: texts.map((resourceName) => ({ namespace: 'shop', name: 'other', resourceName })),
      },
      sns: { consumes: texts.map((name) => ({ namespace: 'shop', name, resourceName: 'news' })) },
    }),
    app('shop/other'),
  ];
}
