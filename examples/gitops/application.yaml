apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
  # There is no resources-finalizer here: with it, deleting the Application would delete the cloud's resources.
spec:
  project: default
  source:
    repoURL: https://git.example.com/shop/infrastructure.git
    targetRevision: main
    path: base
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
      - ServerSideApply=true
      # The old generated ConfigMaps stay until the stacks are healthy on the new ones.
      - PruneLast=true
