# Reviews each pull request, a stranger's too, and leaves the review as a comment.
#
# Save it in .github/workflows/, and review.lua as .github/agent/review.lua. It needs the secret
# ANTHROPIC_API_KEY, and the variables AGENT_REPOSITORY (OWNER/NAME of the agent's source) and
# AGENT_REF (a commit of it).
#
# pull_request_target runs with your secrets. So the pull request is never checked out, built or
# run: it is only text on the agent's stdin. Add no step that changes this.
name: Review

on:
  pull_request_target:
    types: [opened, reopened, synchronize, ready_for_review]

permissions: {}

concurrency:
  group: review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  # This job has the model's key, and cannot write to the repository.
  review:
    if: ${{ !github.event.pull_request.draft }}
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
      pull-requests: read
    steps:
      - name: Check the variables
        env:
          SOURCE: ${{ vars.AGENT_REPOSITORY }}
          REF: ${{ vars.AGENT_REF }}
        run: |
          if [[ -z $SOURCE || -z $REF ]]; then
            echo "Set the repository variables AGENT_REPOSITORY and AGENT_REF." >&2
            exit 1
          fi
      - uses: actions/checkout@v6
        with:
          repository: ${{ vars.AGENT_REPOSITORY }}
          ref: ${{ vars.AGENT_REF }}
          path: agent-source
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: agent-source/go.mod
          cache: false
      - name: Build the agent
        working-directory: agent-source
        run: CGO_ENABLED=0 go build -o "$RUNNER_TEMP/agent" ./cmd/agent
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false
      - name: Fetch the diff
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr diff "$NUMBER" --repo "$GITHUB_REPOSITORY" >change.diff
      - name: Review
        env:
          AGENT_PROVIDER: anthropic
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        # The runner obeys commands in what a step prints, and progress quotes the model.
        run: |
          exec 2>&1
          resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
          echo "::stop-commands::$resume"
          trap 'echo "::$resume::"' EXIT
          "$RUNNER_TEMP/agent" -C base --safe-mode --restricted --rc base/.github/agent/review.lua \
            --no-session -p /review <change.diff >review.txt
      - uses: actions/upload-artifact@v6
        with:
          name: review
          path: review.txt
          retention-days: 1

  # This job can comment, and has no key.
  comment:
    needs: review
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: review
      - name: Comment
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        # Indented text is shown as it is: it mentions nobody, links nowhere and loads no image.
        run: |
          tr -d '\r' <review.txt | fold -s -w 110 | sed 's/^/    /' >quoted.txt
          { printf 'A model reviewed this change. It may be wrong.\n\n'; head -c 60000 quoted.txt; } >comment.md
          gh pr comment "$NUMBER" --repo "$GITHUB_REPOSITORY" --body-file comment.md
