// Throw-away certificates, laid out as Crossplane mounts them.

import 'reflect-metadata';
import { KeyObject } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as x509 from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY = 24 * 3600_000;

export interface Identity {
  readonly ca: string;
  readonly cert: string;
  readonly key: string;
}

let authorities = 0;

export async function newAuthority() {
  const keys = await newKeys();
  const root = await x509.X509CertificateGenerator.createSelfSigned({
    name: `CN=Test authority ${++authorities}`,
    keys,
    notBefore: new Date(Date.now() - 3 * DAY),
    signingAlgorithm: ALGORITHM,
    extensions: [new x509.BasicConstraintsExtension(true, undefined, true)],
  });
  return {
    /** A certificate for localhost, good as a client's or a server's. A negative `days` makes an expired one. */
    async issue(days = 1): Promise<Identity> {
      const own = await newKeys();
      const certificate = await x509.X509CertificateGenerator.create({
        subject: 'CN=localhost',
        issuer: root.subject,
        notBefore: new Date(Date.now() - 2 * DAY),
        notAfter: new Date(Date.now() + days * DAY),
        publicKey: own.publicKey,
        signingKey: keys.privateKey,
        signingAlgorithm: ALGORITHM,
        extensions: [new x509.SubjectAlternativeNameExtension([{ type: 'dns', value: 'localhost' }])],
      });
      const key = KeyObject.from(own.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
      return { ca: root.toString('pem'), cert: certificate.toString('pem'), key };
    },
  };
}

export function writeIdentity(folder: string, { ca, cert, key }: Identity): string {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'ca.crt'), ca);
  writeFileSync(join(folder, 'tls.crt'), cert);
  writeFileSync(join(folder, 'tls.key'), key);
  return folder;
}

function newKeys() {
  return crypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
}
