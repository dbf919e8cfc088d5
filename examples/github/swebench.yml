# Spreads a SWE-bench run over several machines, and joins their predictions in one artifact.
#
# Save it in .github/workflows/ of a repository that holds the instances as JSON Lines. It needs the
# secret ANTHROPIC_API_KEY, and the variables AGENT_REPOSITORY (OWNER/NAME of the agent's source)
# and AGENT_REF (a commit of it).
name: SWE-bench

on:
  workflow_dispatch:
    inputs:
      instances:
        description: The file of instances
        default: instances.jsonl
      shards:
        description: How many machines, from 1 to 256
        default: "4"
      max_cost:
        description: The most that each may spend, in dollars
        default: "50"
      mode:
        description: With auto the model runs commands, in the sandbox
        type: choice
        options: [auto, edit]
        default: auto

permissions: {}

defaults:
  run:
    shell: bash

env:
  SHARDS: ${{ inputs.shards }}

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      shards: ${{ steps.list.outputs.shards }}
    steps:
      - name: List the shards
        id: list
        run: |
          if [[ ! $SHARDS =~ ^[1-9][0-9]{0,2}$ ]] || ((SHARDS > 256)); then
            echo "shards must be a number from 1 to 256." >&2
            exit 1
          fi
          echo "shards=[$(seq "$SHARDS" | paste -sd, -)]" >>"$GITHUB_OUTPUT"

  shard:
    needs: plan
    runs-on: ubuntu-latest
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.plan.outputs.shards) }}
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
          path: data
          persist-credentials: false
      # Ubuntu's AppArmor would keep bubblewrap from making namespaces.
      - name: Set up the sandbox
        run: |
          sudo apt-get update -q
          sudo apt-get install -qy bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Attempt the instances
        env:
          AGENT_PROVIDER: anthropic
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          INSTANCES: ${{ inputs.instances }}
          MAX_COST: ${{ inputs.max_cost }}
          MODE: ${{ inputs.mode }}
          SHARD: ${{ matrix.shard }}
        # The instances may hold the answers, so their folder is denied to the model. After a failure
        # (status 1), --continue tries only the instances that failed, within the same budget.
        run: |
          exec 2>&1
          resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
          echo "::stop-commands::$resume"
          trap 'echo "::$resume::"' EXIT
          mkdir run && cd run
          for _ in 1 2 3; do
            status=0
            "$RUNNER_TEMP/agent" run --continue --mode "$MODE" --max-cost "$MAX_COST" --deny-dir ../data \
              --trajectory-out "trajectory-$SHARD.json" ../agent-source/examples/workflows/swebench.lua \
              "../data/$INSTANCES" "$SHARD/$SHARDS" >"report-$SHARD.txt" || status=$?
            ((status == 1)) || break
          done
          exit "$status"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: run/*.*
          overwrite: true

  merge:
    needs: [plan, shard]
    # An instance that failed has an empty patch, and counts as unresolved.
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          merge-multiple: true
      - name: Join the predictions
        run: |
          for shard in $(seq "$SHARDS"); do
            if [[ ! -f predictions-$shard-of-$SHARDS.jsonl ]]; then
              echo "Shard $shard has no predictions, so a score would be wrong. Run its job again." >&2
              exit 1
            fi
            cat "predictions-$shard-of-$SHARDS.jsonl" >>predictions.jsonl
            tail -n 1 "report-$shard.txt" | sed 's/^/    /' >>"$GITHUB_STEP_SUMMARY"
          done
      - uses: actions/upload-artifact@v6
        with:
          name: predictions
          path: predictions.jsonl
          overwrite: true
