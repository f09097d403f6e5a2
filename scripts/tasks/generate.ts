import '../generate-api.ts'
import '../generate-docs.ts'
