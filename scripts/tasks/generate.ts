import '../generate-api.ts'
import '../generate-docs.ts'
import '../generate-argocd.ts'
