// A plan for people. The terminal and the markdown show the same lines.

import { actionList, phraseOf } from '../reach/words.ts';
import { counted, folded, forTerminal, type Line, line, type Tone } from '../terminal.ts';
import type { AccessChange, AppPlan, FieldChange, GrantChange, Plan, PlanProblem, ResourceChange } from './model.ts';

const NO_CHANGES = 'No changes.';
const MAX_VALUE = 200;
const DETAIL = 11;

const MANIFESTS: Record<AppPlan['manifest'], string> = {
  added: ' (new)',
  removed: ' (deleted)',
  changed: '',
  unchanged: ' (its own manifest is unchanged)',
};
const TONES = { '+': 'good', '-': 'bad', '!': 'warning', '~': undefined, $: undefined } as const satisfies Record<
  string,
  Tone | undefined
>;
const ACTIONS = {
  created: ['+', 'create'],
  adopted: ['+', 'adopt'],
  changed: ['~', 'change'],
  retained: ['!', 'retain'],
  deleted: ['-', 'delete'],
} as const;
const REFUSERS = {
  admission: 'the API server, so none of this manifest applies',
  function: 'the function',
  aws: 'AWS',
};

/** The mark stands in the first column, where GitHub colours it in a diff. */
const item = (mark: keyof typeof TONES, verb: string, text: string): Line =>
  line(`${mark} ${verb.padEnd(DETAIL - 2)}${text}`, TONES[mark]);

function shown(value: unknown): string {
  const text = value === undefined || value === '' ? 'none' : typeof value === 'string' ? value : JSON.stringify(value);
  return text.length > MAX_VALUE ? `${text.slice(0, MAX_VALUE)}...` : text;
}

function fieldLine({ field, from, to }: FieldChange): Line {
  const change = from === undefined && to === undefined ? 'rewritten' : `${shown(from)} -> ${shown(to)}`;
  return line(`${' '.repeat(DETAIL)}${field}: ${change}`, 'faint');
}

function resourceLines(app: string, { action, type, name, note, insteadOf, fields = [] }: ResourceChange): Line[] {
  const [mark, verb] = ACTIONS[action];
  const remark = insteadOf ? `a new, empty resource. Nothing moves over from ${phraseOf(insteadOf, app)}` : note;
  return [
    item(insteadOf ? '!' : mark, verb, `${phraseOf({ app, type, name }, app)}${remark ? `: ${remark}` : ''}`),
    ...fields.map(fieldLine),
  ];
}

function accessLines(app: string, { change, resource, ability, actions, keeps }: AccessChange): Line[] {
  const text = `${phraseOf(resource, app)}: ${ability}${keeps ? ` (keeps ${keeps})` : ''}`;
  return [
    change === 'gained' ? item('+', 'gains', text) : item('-', 'loses', text),
    ...(actions.length > 0 ? folded(DETAIL, actionList(actions), 'faint') : []),
  ];
}

function grantLine(app: string, { resource, grantee, from, to, widens }: GrantChange): Line {
  const what = phraseOf(resource, app);
  if (to === undefined) return item('-', 'revoke', `${what} from ${grantee}`);
  return item(widens ? '+' : '~', 'share', `${what} with ${grantee}: ${from === undefined ? '' : `${from} -> `}${to}`);
}

function problemLines({ refusedBy, reason, field, message, at }: PlanProblem): Line[] {
  const place = `${field}${at ? ` (${at})` : ''}`;
  if (!refusedBy) return [item('!', 'waits', place), ...folded(DETAIL, `${reason}: ${message}`)];
  return [item('-', 'refused', place), ...folded(DETAIL, `${reason}: ${message}\nRefused by ${REFUSERS[refusedBy]}.`)];
}

function billLines({ app, billable }: AppPlan): Line[] {
  const bases = new Map<string, string[]>();
  for (const it of billable) {
    const basis = it.charge === 'usage' ? 'by use' : it.basis;
    bases.set(basis, [...new Set([...(bases.get(basis) ?? []), phraseOf({ app, ...it }, app)])]);
  }
  return [...bases].map(([basis, things]) =>
    item('$', 'billed', `${things.length > 4 ? counted(things.length, 'item') : things.join(', ')}: ${basis}`),
  );
}

function bodyOf(plan: AppPlan): Line[] {
  const { app, configMap } = plan;
  return [
    ...plan.problems.flatMap(problemLines),
    ...plan.resources.flatMap((change) => resourceLines(app, change)),
    ...plan.grants.map((change) => grantLine(app, change)),
    ...plan.access.flatMap((change) => accessLines(app, change)),
    ...configMap.added.map((key) => item('+', 'config', key)),
    ...configMap.changed.map((key) => item('~', 'config', key)),
    ...configMap.removed.map((key) => item('-', 'config', key)),
    ...billLines(plan),
  ];
}

/** The reviewer's first questions, answered. */
function verdictOf({ apps, findings }: Plan): Line[] {
  const gainers = new Set(
    apps.flatMap(({ app, access, grants }) => [
      ...(access.some(({ widens }) => widens) ? [app] : []),
      ...grants.filter(({ widens }) => widens).map(({ grantee }) => grantee),
    ]),
  );
  return [
    gainers.size > 0
      ? line(`Access widens for ${counted(gainers.size, 'app')}.`, 'warning')
      : line('No access widens.'),
    findings.deleted > 0
      ? line(`Data is deleted: ${counted(findings.deleted, 'resource')}.`, 'bad')
      : line('No data is deleted.'),
    findings.refused > 0 ? line(`Refused: ${counted(findings.refused, 'edit')}.`, 'bad') : line('Nothing is refused.'),
  ];
}

export function asSummary(plan: Plan): Line[] {
  if (plan.apps.length === 0) return [line(NO_CHANGES)];
  return [
    ...plan.apps.flatMap((app) => [line(app.app + MANIFESTS[app.manifest], 'heading'), ...bodyOf(app), line()]),
    ...verdictOf(plan),
  ];
}

/** Tenant text stands only inside code, under a fence longer than any run of backticks in it. App names are DNS names. */
export function asMarkdown(plan: Plan): string {
  const title = '### AppDependencies plan\n\n';
  if (plan.apps.length === 0) return `${title}${NO_CHANGES}\n`;
  const verdict = verdictOf(plan).map(({ text, tone }) => `- ${tone ? `**${text}**` : text}\n`);
  const sections = plan.apps.map((app) => {
    const body = forTerminal(bodyOf(app), false);
    const fence = '`'.repeat((body.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
    return `\n#### \`${app.app}\`${MANIFESTS[app.manifest]}\n${body && `\n${fence}diff\n${body}${fence}\n`}`;
  });
  return title + verdict.join('') + sections.join('');
}
