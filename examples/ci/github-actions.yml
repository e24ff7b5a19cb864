# Gates a pull request on how its manifests scale. Copy it to .github/workflows/autoscaling.yml.
#
# lagrig is installed from a clone: set the repository variable LAGRIG_REPOSITORY to the URL of yours.
name: autoscaling

on:
  pull_request:

permissions:
  contents: read

jobs:
  lagrig:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    env:
      SCENARIO: deploy/scenario.yaml
      MANIFEST: deploy/scaledobject.yaml
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false

      - name: Install lagrig
        env:
          LAGRIG_REPOSITORY: ${{ vars.LAGRIG_REPOSITORY }}
        run: |
          git clone --depth 1 "$LAGRIG_REPOSITORY" "$RUNNER_TEMP/lagrig"
          go install -C "$RUNNER_TEMP/lagrig" ./cmd/lagrig

      - name: Check the manifest
        run: lagrig check "$MANIFEST"

      - name: Meet the expectations on the worst of 20 seeds
        run: lagrig run "$SCENARIO" --env sim --out results/expectations

      # The same scenario under the target branch's manifest. That run may miss an expectation, which exits 1.
      - name: Do no worse than the target branch
        run: |
          lagrig run "$SCENARIO" --env sim --manifest "base/$MANIFEST" --out baseline || [ $? -eq 1 ]
          lagrig run "$SCENARIO" --env sim --baseline baseline --out results/regression

      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('results/*/summary.md') != '' }}
        run: cat results/*/summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: autoscaling
          path: results
