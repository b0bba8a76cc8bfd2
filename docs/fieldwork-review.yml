# Marks the lines that each pull request makes untrue, checks its workspace if the repository has one, and each Monday
# opens a request with the fixes. Copy this file to .github/workflows/ on your default branch, and fill in `env`.
name: Fieldwork review

on:
  pull_request:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:

# These are not repository variables, because a request from a fork is given none.
env:
  # The git URL of a copy of Fieldwork that you trust, readable without credentials.
  FIELDWORK_REPOSITORY: ""
  # The commit, tag or branch to build. A full commit id is safest.
  FIELDWORK_REF: HEAD
  # The folder that holds fieldwork.yaml, if there is one.
  WORKSPACE: .
  # Whether a request that makes a document untrue fails.
  BLOCK: "false"

permissions:
  contents: read

concurrency:
  group: fieldwork-review-${{ github.event.pull_request.number }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    env:
      BASE_SHA: ${{ github.event.pull_request.base.sha }}
      HEAD_SHA: ${{ github.event.pull_request.head.sha }}
      HEAD_REF: ${{ github.event.pull_request.head.ref }}
      NUMBER: ${{ github.event.pull_request.number }}
    steps:
      - &node
        uses: actions/setup-node@v4
        with:
          node-version: 20

      - &build
        name: Build Fieldwork
        run: |
          if [ -z "$FIELDWORK_REPOSITORY" ]; then
            echo "::error::Set FIELDWORK_REPOSITORY, at the top of this workflow, to the git URL of Fieldwork."
            exit 1
          fi
          git init --quiet "$RUNNER_TEMP/fieldwork"
          cd "$RUNNER_TEMP/fieldwork"
          git fetch --quiet --depth=1 -- "$FIELDWORK_REPOSITORY" "$FIELDWORK_REF"
          git checkout --quiet --detach FETCH_HEAD
          npm ci --ignore-scripts --no-audit --no-fund
          npm run build

      # The settings and the wires come from the base. The request's commits are only read as git objects.
      - name: Check out the base
        uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          fetch-depth: 0
          persist-credentials: false

      - name: Review the policies
        if: github.event_name != 'pull_request'
        run: |
          [ -f "$WORKSPACE/fieldwork.yaml" ] || exit 0
          node "$RUNNER_TEMP/fieldwork/packages/cli/dist/fieldwork.cjs" -C "$WORKSPACE" policy review 2>&1 |
            sed 's/^/    /' >> "$GITHUB_STEP_SUMMARY"

      - name: Fetch the request's commits
        if: github.event_name == 'pull_request'
        env:
          TOKEN: ${{ github.token }}
        run: |
          login=$(printf 'x-access-token:%s' "$TOKEN" | base64 | tr -d '\n')
          echo "::add-mask::$login"
          GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=http.extraHeader GIT_CONFIG_VALUE_0="Authorization: basic $login" \
            git fetch --quiet --no-tags --no-recurse-submodules origin "refs/pull/$NUMBER/head"

      - name: Annotate, check and review
        if: github.event_name == 'pull_request'
        run: |
          fieldwork() { node "$RUNNER_TEMP/fieldwork/packages/cli/dist/fieldwork.cjs" -C "$WORKSPACE" "$@"; }
          # Indented text is a code block, which nothing in a note can close.
          verbatim() { head -c 200000 "$1" | sed 's/^/    /'; echo; }
          preview() { git -c user.name=Fieldwork -c user.email=engine@fieldwork.invalid commit-tree -m Preview "$@"; }
          # Notes reach the log only inside annotations. The runner would obey a line that looks like one of its commands.
          finish() {
            if [ "$status" -ne 0 ]; then echo "::error::The check failed. The job summary says why."; fi
            exit "$status"
          }
          out="$RUNNER_TEMP/fieldwork-output"

          # As one commit, the request answers for nothing that it merged in, and the lines are those of its own files.
          fork=$(git merge-base "$BASE_SHA" "$HEAD_SHA" || echo "$BASE_SHA")
          change="$fork..$(preview -p "$fork" "$HEAD_SHA^{tree}")"
          status=0
          if ! fieldwork drift --range "$change" --format github 2> /dev/null | tee "$out"; then
            # With no annotation, drift itself has failed.
            if [ "$BLOCK" = true ] || [ ! -s "$out" ]; then status=1; fi
          fi
          # GitHub shows only the first annotations of a step.
          fieldwork drift --range "$change" > "$out" 2>&1 || true
          { printf '## What this request makes untrue\n\n'; verbatim "$out"; } >> "$GITHUB_STEP_SUMMARY"
          [ -f "$WORKSPACE/fieldwork.yaml" ] || finish

          # Two valid branches can merge into a broken field, so the merge is judged wherever git can make it.
          judged=$HEAD_SHA
          if tree=$(git merge-tree --write-tree "$BASE_SHA" "$HEAD_SHA"); then
            judged=$(preview -p "$BASE_SHA" -p "$HEAD_SHA" "$tree")
          fi
          fieldwork check --range "$BASE_SHA..$judged" > "$out" 2>&1 || status=$?
          { printf '## Fieldwork check\n\n'; verbatim "$out"; } >> "$GITHUB_STEP_SUMMARY"

          # The request's policies are compared with the base's, which may have gained a rival rule since it forked.
          if ! git diff --quiet "$BASE_SHA...$HEAD_SHA" -- "$WORKSPACE/policies"; then
            fieldwork policy review "$BASE_SHA..$HEAD_SHA" > "$out" 2>&1 || status=$?
            { printf '## Policy review\n\n'; verbatim "$out"; } >> "$GITHUB_STEP_SUMMARY"
          fi

          # The local branch makes the review read this request's commits, even if a fork borrowed the name.
          if [[ $HEAD_REF =~ ^fieldwork/(run|dispatch)/[0-9a-z-]+$ ]] &&
            git update-ref "refs/heads/$HEAD_REF" "$HEAD_SHA" &&
            fieldwork review "$HEAD_REF" --format markdown > "$out" 2> /dev/null; then
            cat "$out" >> "$GITHUB_STEP_SUMMARY"
          else
            fieldwork diff "$fork" "$HEAD_SHA" > "$out" 2>&1 || status=$?
            { printf '## Changes to the field\n\n'; verbatim "$out"; } >> "$GITHUB_STEP_SUMMARY"
          fi
          finish

  # Delete this job to do without the weekly request. No pull request can start it.
  fix:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
      pull-requests: write
    steps:
      - *node
      - *build

      - uses: actions/checkout@v4
        with:
          fetch-depth: 0

      - name: Open a request with the fixes
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          fieldwork() { node "$RUNNER_TEMP/fieldwork/packages/cli/dist/fieldwork.cjs" -C "$WORKSPACE" --json "$@"; }
          out="$RUNNER_TEMP/fieldwork-output"
          stop() {
            jq -r '.error.message // .why // .' "$out" | sed 's/^/    /' >> "$GITHUB_STEP_SUMMARY"
            echo "::error::No request was opened. The job summary says why."
            exit 1
          }

          waiting=$(gh pr list --app github-actions --limit 100 --json headRefName |
            jq 'any(.headRefName | startswith("fieldwork/run/"))')
          if [ "$waiting" = true ]; then echo "The last request with fixes is still open."; exit; fi

          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          fieldwork drift --fix > "$out" || stop
          if ! jq -e 'any(.dispatches[]; .commits > 0)' "$out" > /dev/null; then echo "There is nothing to fix."; exit; fi
          fieldwork pr last > "$out" || stop
          jq -er 'select(.state == "opened") | "Opened \(.url)"' "$out" >> "$GITHUB_STEP_SUMMARY" || stop
