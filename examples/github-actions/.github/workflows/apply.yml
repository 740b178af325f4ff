# Shows the origin's plan for each pull request that touches the folder links/, and applies it after the merge.
# Beside the variables of links.yml, set the variable TURNOUT_ORIGIN to the origin's URL, and the secret
# TURNOUT_READ_TOKEN. Put the secret TURNOUT_TOKEN in an environment named production, open to main alone.
name: Apply links

on:
  pull_request:
    paths: ["links/**"]
  push:
    branches: [main]
    paths: ["links/**"]
  # An apply stops at a mass delete, and at a link that the API or a revert has changed.
  # If that is meant, run the workflow by hand, which allows it once.
  workflow_dispatch:
    inputs:
      max_deletes: {description: Allow this many links to be deleted}
      overwrite: {description: Undo the API's change to this link (HOST/SLUG)}

permissions:
  contents: read

concurrency: apply-${{ github.ref }} # one apply at a time

env:
  TURNOUT_ORIGIN: ${{ vars.TURNOUT_ORIGIN }}
  MIN_POPS: 1 # set it to the number of your POPs

jobs:
  plan:
    # A fork gets no secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - &fetch
        uses: actions/checkout@v5
        with:
          repository: ${{ vars.TURNOUT_REPOSITORY }}
          ref: ${{ vars.TURNOUT_REF }}
          path: .turnout
          persist-credentials: false

      - &go
        uses: actions/setup-go@v6
        with:
          go-version-file: .turnout/go.mod
          cache-dependency-path: .turnout/go.sum

      - &install
        name: Install Turnout
        run: go -C .turnout install ./cmd/turnout

      - name: Plan
        env:
          TURNOUT_TOKEN: ${{ secrets.TURNOUT_READ_TOKEN }}
        # A plan stores nothing, so it may show a mass delete.
        run: turnout apply --dry-run --prune --yes links

  apply:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    environment: production
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - *fetch
      - *go
      - *install

      - name: Apply
        env:
          TURNOUT_TOKEN: ${{ secrets.TURNOUT_TOKEN }}
          MAX_DELETES: ${{ inputs.max_deletes }}
          OVERWRITE: ${{ inputs.overwrite }}
        run: >-
          turnout apply --prune --wait --min-pops "$MIN_POPS"
          ${MAX_DELETES:+--max-deletes="$MAX_DELETES"} ${OVERWRITE:+--overwrite="$OVERWRITE"}
          --message "$(git log -1 --format='%h %an: %s')" links
