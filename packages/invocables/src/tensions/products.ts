import type { Word } from "@fieldwork/text";

/**
 * Well-known tools that compete for one job, a line a job. A small model cannot tell a rival from a companion: to it,
 * "written in Vue" and "written in TypeScript" both contradict "we use React". A slash joins names of one thing.
 */
const RIVALS = `
  postgresql/postgres mysql mariadb sqlite oracle mongodb/mongo dynamodb cassandra cockroachdb couchdb firestore
  redis memcached valkey hazelcast
  kafka rabbitmq sqs nats pulsar activemq kinesis
  bigquery snowflake redshift clickhouse databricks
  elasticsearch opensearch solr algolia meilisearch typesense
  aws/amazon azure gcp/google heroku digitalocean hetzner netlify vercel
  kubernetes/k8s nomad ecs openshift
  terraform pulumi cloudformation opentofu
  ansible chef puppet saltstack
  nginx apache caddy haproxy traefik envoy
  jenkins circleci travis buildkite teamcity
  github gitlab bitbucket gitea
  git mercurial subversion/svn perforce
  react vue angular svelte ember
  django flask fastapi rails laravel spring express
  python java go/golang rust ruby php kotlin scala elixir typescript javascript swift
  npm pnpm yarn
  webpack vite rollup parcel esbuild
  maven gradle bazel
  jest vitest mocha jasmine
  playwright cypress selenium
  rest graphql grpc soap
  json yaml xml toml csv protobuf avro
  datadog prometheus nagios zabbix
  sentry rollbar bugsnag
  pagerduty opsgenie
  stripe adyen braintree paypal
  auth0 okta keycloak cognito
  jira linear trello asana
  confluence notion sharepoint
  slack discord mattermost`;

export interface Product {
  word: Word;
  /** The same for every name of one thing. */
  name: string;
  job: number;
}

const KNOWN = new Map(
  RIVALS.trim()
    .split("\n")
    .flatMap((line, job) =>
      line
        .trim()
        .split(" ")
        .flatMap((name) => name.split("/").map((alias) => [alias, { name, job }] as const)),
    ),
);
/** These are everyday words too, and name a product only with a capital in mid-sentence. */
const EVERYDAY =
  /^(?:oracle|snowflake|nomad|chef|puppet|envoy|react|ember|flask|rails|spring|express|go|rust|swift|parcel|rest|soap|sentry|stripe|linear|notion|slack|discord)$/;

export function productsIn(words: Word[]): Product[] {
  return words.flatMap((word) => {
    const known = KNOWN.get(word.lower);
    const isName = !EVERYDAY.test(word.lower) || (word.start > 0 && word.text !== word.lower);
    return known && isName ? { word, ...known } : [];
  });
}
