# Copy this to .github/workflows/ in the repository that has your stacks. README.md says what it needs.
name: plan

on:
  pull_request:
    paths: ['base/**']

permissions:
  contents: read

concurrency:
  group: plan-${{ github.event.pull_request.number }}
  cancel-in-progress: true

env:
  STACKS: base
  NAMESPACE: shop
  # Where npm installs the plugin from, such as the URL of the file that `npm pack` makes.
  PLUGIN: ${{ vars.HEATSTACK_PACKAGE }}

jobs:
  validate:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/setup-node@v4
        with: {node-version: 24}
      - run: npm install --global "${PLUGIN:?Set the variable HEATSTACK_PACKAGE}"
      - run: kubectl heat validate -k "$STACKS" --strict

  plan:
    needs: validate
    # A plan reads the namespace's Secrets, so it runs only for people who may push to this repository.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/setup-node@v4
        with: {node-version: 24}
      - run: npm install --global "${PLUGIN:?Set the variable HEATSTACK_PACKAGE}"
      - name: Plan
        id: plan
        env:
          PLAN_KUBECONFIG: ${{ secrets.PLAN_KUBECONFIG }}
        run: |
          (umask 077 && printf '%s\n' "$PLAN_KUBECONFIG" > "$RUNNER_TEMP/kubeconfig")
          code=0
          kubectl heat plan -k "$STACKS" -n "$NAMESPACE" --kubeconfig "$RUNNER_TEMP/kubeconfig" -o markdown \
            > "$RUNNER_TEMP/plan.md" || code=$?
          echo "code=$code" >> "$GITHUB_OUTPUT"
      - name: Comment
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$RUNNER_TEMP/plan.md"
      - name: Fail if there is no complete plan
        env:
          CODE: ${{ steps.plan.outputs.code }}
        # 2 is for changes and 3 for destructive ones, which the reviewer decides on.
        run: test "$CODE" = 0 || test "$CODE" = 2 || test "$CODE" = 3
