import '../generate-crd.ts'
import '../generate-docs.ts'
