# Gates a merge request on how its manifests scale. Include it from .gitlab-ci.yml.
#
# lagrig is installed from a clone: set the CI/CD variable LAGRIG_REPOSITORY to the URL of yours.
autoscaling:
  image: golang:1.26
  timeout: 15m
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    SCENARIO: deploy/scenario.yaml
    MANIFEST: deploy/scaledobject.yaml
  before_script:
    - git clone --depth 1 "$LAGRIG_REPOSITORY" /tmp/lagrig
    - go install -C /tmp/lagrig ./cmd/lagrig
    - git fetch --depth 1 origin "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - git worktree add --detach base "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
  script:
    - lagrig check "$MANIFEST"
    # Meet the expectations on the worst of 20 seeds.
    - lagrig run "$SCENARIO" --env sim --out results/expectations
    # Do no worse than the target branch's manifest. That run may miss an expectation, which exits 1.
    - lagrig run "$SCENARIO" --env sim --manifest "base/$MANIFEST" --out baseline || [ $? -eq 1 ]
    - lagrig run "$SCENARIO" --env sim --baseline baseline --out results/regression
  artifacts:
    when: always
    expose_as: Autoscaling reports
    paths: [results/]
    reports:
      junit: results/*/junit.xml
