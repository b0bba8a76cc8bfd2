/** The files that hold credentials, by the names that tools give them, less the templates that are made to be committed. */
export const SECRET_FILES = [
  "**/.env",
  ".env[._-]*",
  "*.env",
  "*.env.{local,dev,development,test,staging,prod,production}",
  ".envrc*",
  "**/{.dev.vars,.netrc,.pgpass,.pypirc,.git-credentials,.htpasswd,.aws/credentials}",
  "*.{pem,key,p8,p12,pfx,ppk,jks,keystore}",
  "id_{rsa,dsa,ecdsa,ed25519}*",
  "{credentials,secrets,client_secret*,service-account*}.json",
  "!.env*{example,sample,template,tmpl,tpl,dist,defaults,schema,.ts,.js,.md}",
  "!*{example,sample,template}.env",
  "!id_*.pub",
];

/** The list that `init` once wrote. It is committed in users' repositories, under a sentence that promises the whole kind. */
const EARLIER = [".env", "**/.env", "**/.env.local", "*.pem", "*.key", "**/id_rsa*", "**/id_ed25519*"];

export const withEverySecret = (denied: string[]): string[] =>
  EARLIER.every((glob) => denied.includes(glob))
    ? [...SECRET_FILES, ...denied.filter((glob) => !EARLIER.includes(glob))]
    : denied;
