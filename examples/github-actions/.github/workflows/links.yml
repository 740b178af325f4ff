# Checks, tests and diffs every pull request that touches the folder links/.
# Set the repository variable TURNOUT_REPOSITORY to the OWNER/NAME of your copy
# of Turnout's source, and TURNOUT_REF to the tag or commit to build.
name: Links

on:
  pull_request:
    paths: ["links/**"]

permissions:
  contents: read
  pull-requests: write

jobs:
  links:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # the merge commit and its parents
          persist-credentials: false

      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.TURNOUT_REPOSITORY }}
          ref: ${{ vars.TURNOUT_REF }}
          path: .turnout
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version-file: .turnout/go.mod
          cache-dependency-path: .turnout/go.sum

      - name: Install Turnout
        run: go -C .turnout install ./cmd/turnout

      - name: Check
        run: turnout check --strict --format github links

      - name: Test
        run: turnout test --min-coverage 100 --format github links

      - name: Diff
        run: |
          mkdir -p "$RUNNER_TEMP/base/links"
          if git cat-file -e HEAD^1:links 2>/dev/null; then
            git archive HEAD^1 links | tar -x -C "$RUNNER_TEMP/base"
          else
            echo 'links: {}' > "$RUNNER_TEMP/base/links/none.yaml"
          fi
          # Differences exit with 1, and are for the reviewer to judge. An error writes no report.
          turnout diff --markdown "$RUNNER_TEMP/base/links" links > "$RUNNER_TEMP/diff.md" || test -s "$RUNNER_TEMP/diff.md"
          cat "$RUNNER_TEMP/diff.md" >> "$GITHUB_STEP_SUMMARY"

      - name: Comment
        # A fork's token cannot write; its report is in the job summary.
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$RUNNER_TEMP/diff.md"
