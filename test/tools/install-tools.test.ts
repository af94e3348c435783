// When `npm run tools` installs a part again. A stand-in for micromamba makes empty programs, and downloads nothing.

import { execFileSync } from 'node:child_process';
import { chmodSync, renameSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, it } from 'vitest';
import { folder, ROOT } from '../cli/run.ts';

const MICROMAMBA = `#!/bin/sh
until [ "$1" = --prefix ]; do shift; done
mkdir -p "$2/bin" && cd "$2/bin" && touch etcd kube-apiserver kube-controller-manager kubectl && chmod +x *
`;

it('leaves a conda environment alone, until its folder is moved', () => {
  const dir = folder({ micromamba: MICROMAMBA });
  chmodSync(join(dir, 'micromamba'), 0o755);
  const installInto = (name) =>
    execFileSync('bash', [join(ROOT, 'scripts/install-tools.sh'), 'cluster'], {
      encoding: 'utf8',
      env: { PATH: dir + delimiter + process.env.PATH, APPDEPS_TOOLS_DIR: join(dir, name) },
    });

  expect(installInto('old')).toContain('cluster: installed');
  expect(installInto('old')).toContain('cluster: up to date');
  renameSync(join(dir, 'old'), join(dir, 'new'));
  expect(installInto('new')).toContain('cluster: installed');
});
