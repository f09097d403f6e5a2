# A HeatStack reads sources only in its own namespace.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: infrastructure
  namespace: shop
spec:
  url: https://git.example.com/shop/infrastructure.git
  ref: {branch: main}
  interval: 1m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop
  namespace: shop
spec:
  sourceRef: {kind: GitRepository, name: infrastructure}
  path: ./stacks
  targetNamespace: shop
  interval: 10m
  retryInterval: 1m
  # Do not add `force: true`. It deletes a HeatStack whenever the API server refuses a change to it.
  prune: true
  wait: true
  # The next commit can wait this long behind a stack that is working, paused or awaiting approval.
  timeout: 10m
  postBuild:
    substitute:
      flavor: m1.tiny
