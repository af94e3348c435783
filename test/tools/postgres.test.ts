// A real client reaches a real server with nothing but the URL that the function publishes.

import { execFile, spawnSync } from 'node:child_process';
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { masterSecretOf } from '../access/databases.ts';
import { launch } from '../e2e/harness/processes.ts';
import { dataOf, INSTANCE, OWNER, owning, secretRef, start } from '../services/scenes.ts';
import { freePort } from '../support/ports.ts';
import { findTool, lacks, tool } from '../support/tools.ts';

const PASSWORD = "p@ss/w#rd%41$(X) :?&'é";
const run = promisify(execFile);

// PostgreSQL refuses to run as root.
const AS_USER = process.getuid?.() === 0 ? ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups'] : [];

/** The other user may not get into root's checkout. A copy would not do: conda writes its folder into the programs. */
function outOfReach(): string[] {
  const postgres = findTool('postgres');
  if (!postgres || AS_USER.length === 0) return [];
  if (spawnSync(AS_USER[0], [...AS_USER.slice(1), postgres, '--version']).status === 0) return [];
  return [
    `PostgreSQL refuses to run as root, and the user nobody cannot run ${postgres} (run the tests as another user, ` +
      'or set APPDEPS_TOOLS_DIR to a folder that everyone can read and run `npm run tools`)',
  ];
}

it
  .skipIf(lacks('a real database', { programs: ['initdb', 'postgres', 'psql'], unmet: outOfReach() }))
  .each(['Rotated', 'Static'])(
  'the URL of a database logs in with a %s password that is full of special characters',
  async (masterPassword) => {
    const env = { env: { DATABASE_URL: '$(RDS_MAIN_URL)' } };
    const world = start({}, { reader: true })
      .apply(owning('rds', INSTANCE)({ name: 'main', masterPassword }, env))
      .settle();
    const [{ arn }] = world.cloud.all('Instance');
    const port = await freePort();
    world.cloud.change(arn, { attributes: { address: '127.0.0.1', port } });
    if (masterPassword === 'Rotated')
      world.cloud.change(masterSecretOf(world, arn), { attributes: { password: PASSWORD } });
    else
      world.apply({
        ...secretRef(`${OWNER}.main.master-password`),
        data: { 'password-1': Buffer.from(PASSWORD).toString('base64') },
      });
    const url = dataOf(world.poll().settle(), 'shop/cart-rds-credentials')!.RDS_MAIN_URL;
    expect(dataOf(world, 'shop/cart-connection')).toEqual({ DATABASE_URL: url });

    const dir = mkdtempSync(join(tmpdir(), 'postgres-'));
    const [data, file] = [join(dir, 'data'), join(dir, 'password')];
    chmodSync(dir, 0o777);
    writeFileSync(file, PASSWORD);
    const [program, ...words] = [...AS_USER, tool('initdb'), data, '--username=cloudctl_admin', `--pwfile=${file}`];
    await run(program, [...words, '--auth=scram-sha-256', '--no-sync', '--no-locale'], { cwd: dir });
    const server = launch('postgres', dir, [
      ...AS_USER,
      tool('postgres'),
      '-D',
      data,
      '-h',
      '127.0.0.1',
      '-p',
      `${port}`,
      '-k',
      '',
    ]);
    onTestFinished(() => server.kill().then(() => rmSync(dir, { recursive: true, maxRetries: 5 })));

    const query = async (to) =>
      (await run(tool('psql'), ['-wAtc', 'select current_user', to], { env: {} })).stdout.trim();
    await server.until('the database', () => query(url).catch(() => undefined));
    expect(await query(url)).toBe('cloudctl_admin');
    await expect(query(url.replace('%2541', '%41'))).rejects.toThrow('password authentication failed');
  },
);
