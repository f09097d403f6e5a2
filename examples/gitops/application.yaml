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
      # If you add sync waves, add PruneLast=true too. A pruned stack that others still use is otherwise abandoned.
      - ServerSideApply=true
    # Without `refresh` (Argo CD 3.2), a failed sync retries its own commit for minutes while the fix waits.
    retry:
      refresh: true
      limit: 5
      backoff: {duration: 5s, factor: 2, maxDuration: 30s}
