# Generated from src/api by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: heatstacks.heatstack.dev
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: heatstack.dev
  scope: Namespaced
  names:
    kind: HeatStack
    listKind: HeatStackList
    plural: heatstacks
    singular: heatstack
    shortNames:
      - hs
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Status
          type: string
          jsonPath: .status.stackStatus
        - name: Progress
          type: string
          jsonPath: .status.progress
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Drifted
          type: string
          jsonPath: .status.conditions[?(@.type=="Drifted")].status
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          description: A HeatStack runs an OpenStack Heat template and keeps its resources as the template says.
          required:
            - spec
          properties:
            apiVersion:
              type: string
              description: The version of this schema.
            kind:
              type: string
              description: Always HeatStack.
            metadata:
              type: object
            spec:
              type: object
              properties:
                cloud:
                  description: The OpenStack project. May be left out when the template touches no cloud.
                  type: object
                  properties:
                    secretRef:
                      type: object
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          description: The name of a Secret in the stack's namespace.
                      required:
                        - name
                      description: >-
                        A Secret with the key clouds.yaml (and perhaps secure.yaml and cacert), or with the OS_*
                        variables of an openrc file.
                    name:
                      description: The entry in clouds.yaml. Optional when there is only one.
                      type: string
                    region:
                      description: The region, when the credentials name none or several.
                      type: string
                  required:
                    - secretRef
                template:
                  type: object
                  properties:
                    inline:
                      description: >-
                        The text itself. It is never an embedded object: kubectl would reorder its keys and turn 1.0
                        into 1.
                      type: string
                    configMapKeyRef:
                      description: A key of a ConfigMap's data or binaryData.
                      type: object
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          description: The name of a ConfigMap in the stack's namespace.
                        key:
                          type: string
                          minLength: 1
                          maxLength: 253
                          description: A key of the ConfigMap.
                      required:
                        - name
                        - key
                    secretKeyRef:
                      description: >-
                        A key of a Secret. What get_file reads from it, and an environment's parameter values, are
                        masked.
                      type: object
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          description: The name of a Secret in the stack's namespace.
                        key:
                          type: string
                          minLength: 1
                          maxLength: 253
                          description: A key of the Secret.
                      required:
                        - name
                        - key
                    asInline:
                      description: >-
                        The Secret or ConfigMap only stores the text, and never changes. As for inline text, only hidden
                        parameters are masked, and an update does not wait for other changes.
                      type: boolean
                    url:
                      description: >-
                        An http or https URL, without a user name or password. Files that the text names are fetched
                        relative to it.
                      type: string
                      maxLength: 4096
                      pattern: ^https?:[/][/]
                    secretRef:
                      description: >-
                        The login for url, and for the files that the text names on the same origin. It has the key
                        token, or username and password, and may have cacert.
                      type: object
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          description: The name of a Secret in the stack's namespace.
                      required:
                        - name
                    file:
                      description: The path of one of the stack's own files, from files or filesFrom.
                      type: string
                      minLength: 1
                      maxLength: 4096
                    path:
                      description: >-
                        This text's place in the stack's tree of files, against which the paths in it resolve. By
                        default the URL or file, or else the root.
                      type: string
                      minLength: 1
                      maxLength: 4096
                    sha256:
                      description: The SHA-256 of the content, in hex. The stack waits while it does not match.
                      type: string
                      pattern: ^[0-9a-fA-F]{64}$
                  x-kubernetes-validations:
                    - rule: >-
                        (has(self.inline) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.secretKeyRef) ? 1 :
                        0) + (has(self.url) ? 1 : 0) + (has(self.file) ? 1 : 0) == 1
                      message: give exactly one of inline, configMapKeyRef, secretKeyRef, url, file
                    - rule: '!has(self.secretRef) || has(self.url)'
                      message: secretRef is the login for a url; for a text in a Secret, give secretKeyRef
                  description: The template, in HOT or CloudFormation format, as text.
                environments:
                  description: Environment files, merged in order.
                  maxItems: 256
                  type: array
                  items:
                    type: object
                    properties:
                      inline:
                        description: >-
                          The text itself. It is never an embedded object: kubectl would reorder its keys and turn 1.0
                          into 1.
                        type: string
                      configMapKeyRef:
                        description: A key of a ConfigMap's data or binaryData.
                        type: object
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The name of a ConfigMap in the stack's namespace.
                          key:
                            type: string
                            minLength: 1
                            maxLength: 253
                            description: A key of the ConfigMap.
                        required:
                          - name
                          - key
                      secretKeyRef:
                        description: >-
                          A key of a Secret. What get_file reads from it, and an environment's parameter values, are
                          masked.
                        type: object
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The name of a Secret in the stack's namespace.
                          key:
                            type: string
                            minLength: 1
                            maxLength: 253
                            description: A key of the Secret.
                        required:
                          - name
                          - key
                      asInline:
                        description: >-
                          The Secret or ConfigMap only stores the text, and never changes. As for inline text, only
                          hidden parameters are masked, and an update does not wait for other changes.
                        type: boolean
                      url:
                        description: >-
                          An http or https URL, without a user name or password. Files that the text names are fetched
                          relative to it.
                        type: string
                        maxLength: 4096
                        pattern: ^https?:[/][/]
                      secretRef:
                        description: >-
                          The login for url, and for the files that the text names on the same origin. It has the key
                          token, or username and password, and may have cacert.
                        type: object
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The name of a Secret in the stack's namespace.
                        required:
                          - name
                      file:
                        description: The path of one of the stack's own files, from files or filesFrom.
                        type: string
                        minLength: 1
                        maxLength: 4096
                      path:
                        description: >-
                          This text's place in the stack's tree of files, against which the paths in it resolve. By
                          default the URL or file, or else the root.
                        type: string
                        minLength: 1
                        maxLength: 4096
                      sha256:
                        description: The SHA-256 of the content, in hex. The stack waits while it does not match.
                        type: string
                        pattern: ^[0-9a-fA-F]{64}$
                    x-kubernetes-validations:
                      - rule: >-
                          (has(self.inline) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.secretKeyRef) ? 1
                          : 0) + (has(self.url) ? 1 : 0) + (has(self.file) ? 1 : 0) == 1
                        message: give exactly one of inline, configMapKeyRef, secretKeyRef, url, file
                      - rule: '!has(self.secretRef) || has(self.url)'
                        message: secretRef is the login for a url; for a text in a Secret, give secretKeyRef
                files:
                  description: Files for get_file and nested templates, by path.
                  maxProperties: 4096
                  type: object
                  additionalProperties:
                    type: object
                    properties:
                      inline:
                        description: >-
                          The text itself. It is never an embedded object: kubectl would reorder its keys and turn 1.0
                          into 1.
                        type: string
                      configMapKeyRef:
                        description: A key of a ConfigMap's data or binaryData.
                        type: object
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The name of a ConfigMap in the stack's namespace.
                          key:
                            type: string
                            minLength: 1
                            maxLength: 253
                            description: A key of the ConfigMap.
                        required:
                          - name
                          - key
                      secretKeyRef:
                        description: >-
                          A key of a Secret. What get_file reads from it, and an environment's parameter values, are
                          masked.
                        type: object
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The name of a Secret in the stack's namespace.
                          key:
                            type: string
                            minLength: 1
                            maxLength: 253
                            description: A key of the Secret.
                        required:
                          - name
                          - key
                      asInline:
                        description: >-
                          The Secret or ConfigMap only stores the text, and never changes. As for inline text, only
                          hidden parameters are masked, and an update does not wait for other changes.
                        type: boolean
                      url:
                        description: >-
                          An http or https URL, without a user name or password. Files that the text names are fetched
                          relative to it.
                        type: string
                        maxLength: 4096
                        pattern: ^https?:[/][/]
                      secretRef:
                        description: >-
                          The login for url, and for the files that the text names on the same origin. It has the key
                          token, or username and password, and may have cacert.
                        type: object
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The name of a Secret in the stack's namespace.
                        required:
                          - name
                      file:
                        description: The path of one of the stack's own files, from files or filesFrom.
                        type: string
                        minLength: 1
                        maxLength: 4096
                      path:
                        description: >-
                          This text's place in the stack's tree of files, against which the paths in it resolve. By
                          default the URL or file, or else the root.
                        type: string
                        minLength: 1
                        maxLength: 4096
                      sha256:
                        description: The SHA-256 of the content, in hex. The stack waits while it does not match.
                        type: string
                        pattern: ^[0-9a-fA-F]{64}$
                    x-kubernetes-validations:
                      - rule: >-
                          (has(self.inline) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.secretKeyRef) ? 1
                          : 0) + (has(self.url) ? 1 : 0) + (has(self.file) ? 1 : 0) == 1
                        message: give exactly one of inline, configMapKeyRef, secretKeyRef, url, file
                      - rule: '!has(self.secretRef) || has(self.url)'
                        message: secretRef is the login for a url; for a text in a Secret, give secretKeyRef
                filesFrom:
                  description: 'Folders of files: ConfigMaps, Secrets, archives and Flux sources.'
                  maxItems: 256
                  type: array
                  items:
                    type: object
                    properties:
                      configMapRef:
                        description: A ConfigMap, each key of which becomes a file.
                        type: object
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The name of a ConfigMap in the stack's namespace.
                        required:
                          - name
                      secretRef:
                        description: A Secret, each key of which becomes a file whose content is masked.
                        type: object
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The name of a Secret in the stack's namespace.
                        required:
                          - name
                      archive:
                        description: An archive. Only the files that the stack names are taken from it.
                        type: object
                        properties:
                          url:
                            type: string
                            maxLength: 4096
                            pattern: ^https?:[/][/]
                            description: An http or https URL of a tar, tar.gz or zip file, without a user name or password.
                          sha256:
                            description: The SHA-256 of the archive, in hex. The stack waits while it does not match.
                            type: string
                            pattern: ^[0-9a-fA-F]{64}$
                          secretRef:
                            description: The login for url. It has the key token, or username and password, and may have cacert.
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                description: The name of a Secret in the stack's namespace.
                            required:
                              - name
                          strip:
                            description: >-
                              How many leading folders to remove from each path, not counting ./. A Git host's archive
                              needs 1.
                            type: integer
                            minimum: 0
                            maximum: 255
                        required:
                          - url
                      sourceRef:
                        description: A Flux source, whose artifact is read as an archive. The stack follows each new artifact.
                        type: object
                        properties:
                          kind:
                            type: string
                            enum:
                              - GitRepository
                              - OCIRepository
                              - Bucket
                            description: The kind of the Flux source.
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: Its name, in the stack's namespace.
                        required:
                          - kind
                          - name
                      prefix:
                        description: The folder that holds the files, such as scripts/.
                        type: string
                        maxLength: 4096
                    x-kubernetes-validations:
                      - rule: >-
                          (has(self.configMapRef) ? 1 : 0) + (has(self.secretRef) ? 1 : 0) + (has(self.archive) ? 1 : 0)
                          + (has(self.sourceRef) ? 1 : 0) == 1
                        message: give exactly one of configMapRef, secretRef, archive, sourceRef
                parameters:
                  description: Parameter values. They beat an environment's.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                parametersFrom:
                  description: Parameter values read from other objects.
                  maxItems: 1024
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        minLength: 1
                        description: The template's parameter.
                      secretKeyRef:
                        description: A key of a Secret. The value is masked.
                        type: object
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The name of a Secret in the stack's namespace.
                          key:
                            type: string
                            minLength: 1
                            maxLength: 253
                            description: A key of the Secret.
                        required:
                          - name
                          - key
                      configMapKeyRef:
                        description: A key of a ConfigMap.
                        type: object
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The name of a ConfigMap in the stack's namespace.
                          key:
                            type: string
                            minLength: 1
                            maxLength: 253
                            description: A key of the ConfigMap.
                        required:
                          - name
                          - key
                      stackOutputRef:
                        description: An output of another HeatStack, read once that stack is Ready.
                        type: object
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The name of a HeatStack in the stack's namespace.
                          key:
                            type: string
                            minLength: 1
                            description: The name of the output.
                        required:
                          - name
                          - key
                    required:
                      - name
                    x-kubernetes-validations:
                      - rule: >-
                          (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) +
                          (has(self.stackOutputRef) ? 1 : 0) == 1
                        message: give exactly one of secretKeyRef, configMapKeyRef, stackOutputRef
                dependsOn:
                  description: Stacks that must be Ready before this one changes, and that are deleted only after it.
                  maxItems: 256
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        description: The name of a HeatStack in the stack's namespace.
                    required:
                      - name
                outputsTo:
                  description: 'Where to publish the outputs: one key each, non-strings as JSON.'
                  type: object
                  properties:
                    configMap:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: A ConfigMap to create, in which secret values are masked.
                    secret:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: A Secret to create, with the real values.
                      x-kubernetes-validations:
                        - rule: '!self.matches(''^heatstack-(state|inbox)-'')'
                          message: must not start with heatstack-state- or heatstack-inbox-
                    labels:
                      description: Labels for both objects. Those that others add are kept.
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: >-
                            self.all(key,
                            key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                          message: >-
                            a key must be a name of up to 63 letters, digits, "-", "_" and ".", perhaps after a domain
                            and "/"
                        - rule: self.all(key, !key.matches('^([^/]*[.])?heatstack[.]dev/'))
                          message: keys in heatstack.dev are the operator's own
                        - rule: >-
                            self.all(key,
                            !key.matches('^(app[.]kubernetes[.]io/instance|argocd[.]argoproj[.]io/instance|argocd[.]argoproj[.]io/tracking-id|kustomize[.]toolkit[.]fluxcd[.]io/name|kustomize[.]toolkit[.]fluxcd[.]io/namespace|helm[.]toolkit[.]fluxcd[.]io/name|helm[.]toolkit[.]fluxcd[.]io/namespace|applyset[.]kubernetes[.]io/part-of|kubectl[.]kubernetes[.]io/last-applied-configuration)$'))
                          message: >-
                            a GitOps tool would prune an object with any of the keys app.kubernetes.io/instance,
                            argocd.argoproj.io/instance, argocd.argoproj.io/tracking-id,
                            kustomize.toolkit.fluxcd.io/name, kustomize.toolkit.fluxcd.io/namespace,
                            helm.toolkit.fluxcd.io/name, helm.toolkit.fluxcd.io/namespace,
                            applyset.kubernetes.io/part-of, kubectl.kubernetes.io/last-applied-configuration
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 63
                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                    annotations:
                      description: Annotations for both objects. Those that others add are kept.
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: >-
                            self.all(key,
                            key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                          message: >-
                            a key must be a name of up to 63 letters, digits, "-", "_" and ".", perhaps after a domain
                            and "/"
                        - rule: self.all(key, !key.matches('^([^/]*[.])?heatstack[.]dev/'))
                          message: keys in heatstack.dev are the operator's own
                        - rule: >-
                            self.all(key,
                            !key.matches('^(app[.]kubernetes[.]io/instance|argocd[.]argoproj[.]io/instance|argocd[.]argoproj[.]io/tracking-id|kustomize[.]toolkit[.]fluxcd[.]io/name|kustomize[.]toolkit[.]fluxcd[.]io/namespace|helm[.]toolkit[.]fluxcd[.]io/name|helm[.]toolkit[.]fluxcd[.]io/namespace|applyset[.]kubernetes[.]io/part-of|kubectl[.]kubernetes[.]io/last-applied-configuration)$'))
                          message: >-
                            a GitOps tool would prune an object with any of the keys app.kubernetes.io/instance,
                            argocd.argoproj.io/instance, argocd.argoproj.io/tracking-id,
                            kustomize.toolkit.fluxcd.io/name, kustomize.toolkit.fluxcd.io/namespace,
                            helm.toolkit.fluxcd.io/name, helm.toolkit.fluxcd.io/namespace,
                            applyset.kubernetes.io/part-of, kubectl.kubernetes.io/last-applied-configuration
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 65536
                timeout:
                  default: 60m
                  type: string
                  maxLength: 32
                  pattern: ^([0-9]+([.][0-9]+)?(ms|s|m|h))+$
                  description: The limit for one operation. Time spent waiting for a person does not count.
                  x-kubernetes-validations:
                    - rule: duration(self) >= duration('1s')
                      message: must be at least 1s
                rollbackOnFailure:
                  default: false
                  description: Return to the last good revision when an operation fails.
                  type: boolean
                retryInterval:
                  type: string
                  maxLength: 32
                  pattern: ^([0-9]+([.][0-9]+)?(ms|s|m|h))+$
                  description: >-
                    Retry a failed stack this often. Unset, it waits for new input or a retry. It never undoes a cancel
                    or a requested rollback.
                  x-kubernetes-validations:
                    - rule: duration(self) >= duration('1s')
                      message: must be at least 1s
                dryRun:
                  default: false
                  description: Publish status.plan and change nothing. Deleting the HeatStack abandons its resources.
                  type: boolean
                requireApproval:
                  description: >-
                    Which plans wait for the approve annotation. Unset, it is DataLoss: those that delete, replace or
                    overwrite an object that holds data. Destructive ones delete, replace or rebuild anything.
                  type: string
                  enum:
                    - Never
                    - DataLoss
                    - Destructive
                    - Always
                drift:
                  default:
                    mode: Detect
                    interval: 10m
                  description: How the stack is compared with the cloud between operations.
                  type: object
                  properties:
                    mode:
                      default: Detect
                      description: >-
                        Detect reports drift. Correct also recreates what is missing and updates in place; it never
                        deletes, rebuilds or replaces, and never puts an empty object in the place of one that held
                        data.
                      type: string
                      enum:
                        - Detect
                        - Correct
                        - Disabled
                    interval:
                      default: 10m
                      type: string
                      maxLength: 32
                      pattern: ^([0-9]+([.][0-9]+)?(ms|s|m|h))+$
                      description: The time between comparisons.
                      x-kubernetes-validations:
                        - rule: duration(self) >= duration('1s')
                          message: must be at least 1s
                deletionPolicy:
                  description: >-
                    What deleting the HeatStack does to the cloud's resources. Abandon leaves them, and keeps the state.
                    Unset, a stack that holds data is abandoned if a GitOps tool tracks it, waits for approval if it
                    states a requireApproval other than Never, and is otherwise deleted.
                  type: string
                  enum:
                    - Delete
                    - Abandon
                stackName:
                  description: >-
                    OS::stack_name, and the start of default physical names. By default the HeatStack's name. It cannot
                    change while the stack has resources.
                  type: string
                  maxLength: 255
                  pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]*$
                stackId:
                  description: OS::stack_id, a UUID. By default a random one. It cannot change once the stack has started.
                  type: string
                  pattern: ^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$
                tags:
                  description: >-
                    Heat's stack tags, each of up to 80 characters and without a comma. They are stored with the stack,
                    and change nothing in the cloud.
                  maxItems: 100
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 80
                    pattern: ^[^,]*$
                replaceUnhealthy:
                  description: >-
                    When a resource that is marked unhealthy is replaced. Unset, it is Now. Heat waits for the next
                    update.
                  type: string
                  enum:
                    - Now
                    - NextUpdate
                placeholderServers:
                  description: >-
                    What a software deployment does if its server is a name that no server of the stack has. Unset, it
                    is Fail. Heat waits for a signal through its API.
                  type: string
                  enum:
                    - Fail
                    - AwaitSignal
                paused:
                  default: false
                  description: Start no operation, not even a delete.
                  type: boolean
                powerState:
                  default: Running
                  description: Suspended suspends the stack's resources, and Running resumes them.
                  type: string
                  enum:
                    - Running
                    - Suspended
                ignoreChanges:
                  description: Properties that are set when a resource is created, and afterwards are neither updated nor drift.
                  maxItems: 256
                  type: array
                  items:
                    type: object
                    properties:
                      path:
                        type: string
                        minLength: 1
                        maxLength: 1024
                        description: A resource's path. In each name of it, * stands for any characters, as in web/*/server.
                      properties:
                        minItems: 1
                        maxItems: 256
                        type: array
                        items:
                          type: string
                          minLength: 1
                          maxLength: 255
                        description: The names of the properties.
                    required:
                      - path
                      - properties
                moved:
                  description: >-
                    Resources that have a new path or come from another stack. They keep their objects, generated values
                    and signal URLs. Each entry applies once.
                  maxItems: 1024
                  type: array
                  items:
                    type: object
                    properties:
                      stack:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        description: >-
                          Another HeatStack of the namespace, live or abandoned. Without from and to, all of it moves
                          here.
                      from:
                        description: The path that a resource has. A nested stack or a group moves with all that is in it.
                        type: string
                        minLength: 1
                        maxLength: 1024
                      to:
                        description: Its path in the new template.
                        type: string
                        minLength: 1
                        maxLength: 1024
                adopt:
                  description: Existing objects to take over instead of creating them.
                  type: object
                  properties:
                    resources:
                      description: Physical ids by resource path.
                      default: {}
                      type: object
                      additionalProperties:
                        type: string
                        minLength: 1
                    valuesFrom:
                      description: >-
                        What the cloud cannot tell: generated values, the names of groups' members, and nested stacks'
                        ids.
                      type: object
                      properties:
                        secretKeyRef:
                          type: object
                          properties:
                            name:
                              type: string
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              description: The name of a Secret in the stack's namespace.
                            key:
                              type: string
                              minLength: 1
                              maxLength: 253
                              description: A key of the Secret.
                          required:
                            - name
                            - key
                          description: A key of a Secret that holds them as YAML, by resource path.
                      required:
                        - secretKeyRef
              required:
                - template
              description: The template to run, its inputs, and how to run it.
            status:
              type: object
              properties:
                observedGeneration:
                  default: -1
                  type: integer
                  description: The generation that this status describes; -1 before the first.
                  format: int64
                revision:
                  description: Opaque ids of inputs. Ready needs them equal.
                  type: object
                  properties:
                    desired:
                      type: string
                      description: The revision that the inputs give.
                    applied:
                      type: string
                      description: The last revision that was completed.
                stackId:
                  type: string
                  description: What templates read as OS::stack_id.
                cloud:
                  description: Where the resources live, pinned at the first login.
                  type: object
                  properties:
                    authURL:
                      type: string
                      description: Keystone's URL.
                    projectId:
                      type: string
                      description: The project.
                    region:
                      type: string
                      description: The region.
                  required:
                    - authURL
                    - projectId
                    - region
                stackStatus:
                  type: string
                  description: Heat's ACTION_STATUS for the stack, such as UPDATE_FAILED.
                stackStatusReason:
                  type: string
                  description: Why the stack has that status.
                progress:
                  type: string
                  description: Resources that are done, out of all, such as 11/12.
                conditions:
                  description: Ready, Reconciling and Stalled by the rules of kstatus, and Drifted.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: Ready, Reconciling, Stalled or Drifted.
                      status:
                        type: string
                        enum:
                          - 'True'
                          - 'False'
                          - Unknown
                        description: Whether the condition holds.
                      reason:
                        type: string
                        description: Why, in one word.
                      message:
                        type: string
                        description: Why, for a person.
                      observedGeneration:
                        type: integer
                        description: The generation that the condition describes.
                        format: int64
                      lastTransitionTime:
                        type: string
                        description: When its status last changed.
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - observedGeneration
                      - lastTransitionTime
                outputs:
                  description: >-
                    The last good values of the outputs, with secrets masked. Up to 1,000 and 128 KiB; outputsTo has
                    them all.
                  x-kubernetes-map-type: atomic
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                outputErrors:
                  description: Why an output could not be computed or published. Up to 100.
                  x-kubernetes-map-type: atomic
                  type: object
                  additionalProperties:
                    type: string
                resources:
                  description: Up to 200 resources, nested ones too, failed and busy first.
                  type: array
                  items:
                    type: object
                    properties:
                      path:
                        type: string
                        description: The resource, by its names through nested stacks, such as web_group/14/server.
                      type:
                        type: string
                        description: The resource's type.
                      status:
                        type: string
                        description: Heat's ACTION_STATUS, such as CREATE_COMPLETE.
                      reason:
                        type: string
                        description: Why it failed, or what it is waiting for.
                      physicalId:
                        type: string
                        description: Its id in the cloud.
                    required:
                      - path
                      - type
                      - status
                events:
                  description: The newest 50 events, oldest first.
                  type: array
                  items:
                    type: object
                    properties:
                      time:
                        type: string
                        description: When it happened.
                        format: date-time
                      path:
                        type: string
                        description: The resource. Absent for the stack itself.
                      status:
                        type: string
                        description: Heat's ACTION_STATUS, such as CREATE_COMPLETE.
                      reason:
                        type: string
                        description: What happened.
                    required:
                      - time
                      - status
                failure:
                  description: 'The root cause: the first thing that failed. It outlives a rollback.'
                  type: object
                  properties:
                    path:
                      type: string
                      description: The resource, by its names through nested stacks, such as web_group/14/server.
                    type:
                      type: string
                      description: The resource's type.
                    category:
                      type: string
                      description: >-
                        What to fix: Template, Credentials, Quota, Capacity, Rejected, InUse, Transport, Timeout,
                        Cancelled, Internal.
                    message:
                      type: string
                      description: The cause, in the backend's words where there are any.
                    hint:
                      type: string
                      description: What to do about it.
                    requestId:
                      type: string
                      description: OpenStack's id of the request that failed.
                    source:
                      description: Where the template says it.
                      type: object
                      properties:
                        file:
                          type: string
                          description: The file.
                        line:
                          type: integer
                          description: The line, from 1.
                          format: int64
                        column:
                          type: integer
                          description: The column, from 1.
                          format: int64
                      required:
                        - file
                        - line
                        - column
                    blockedBy:
                      description: Objects outside the stack that hold a delete back.
                      type: array
                      items:
                        type: object
                        properties:
                          type:
                            type: string
                            description: The kind of object.
                          id:
                            type: string
                            description: Its id in the cloud.
                        required:
                          - type
                          - id
                  required:
                    - category
                    - message
                plan:
                  description: What would be done, for dryRun and requireApproval.
                  type: object
                  properties:
                    id:
                      type: string
                      description: The value for the approve annotation.
                    changes:
                      type: array
                      items:
                        type: object
                        properties:
                          path:
                            type: string
                            description: The resource, by its names through nested stacks, such as web_group/14/server.
                          type:
                            type: string
                            description: The resource's type.
                          action:
                            type: string
                            description: Create, Update, Rebuild, Replace, Delete, Adopt or Move.
                          from:
                            type: string
                            description: For a move, the path that the resource leaves.
                          fromStack:
                            type: string
                            description: The stack that it moves from, if that is another.
                          toStack:
                            type: string
                            description: The stack that it moves to, if that is another.
                          moved:
                            description: For a delete, the entry of spec.moved that would keep the resource.
                            type: object
                            properties:
                              from:
                                type: string
                                description: Its path now.
                              to:
                                type: string
                                description: The path at which its like is created.
                            required:
                              - from
                              - to
                          properties:
                            description: The properties that change, or that force the replacement.
                            type: array
                            items:
                              type: string
                          conditional:
                            description: It depends on a value that is not known until applied.
                            type: boolean
                          irreversible:
                            description: A rollback cannot undo it.
                            type: boolean
                          early:
                            description: The old object is deleted before the rest of the update has succeeded.
                            type: boolean
                          physicalId:
                            type: string
                            description: The id of the object that is there now, or that is adopted.
                          losesData:
                            description: Data goes with it. A server's own disks are marked too, though they need no approval.
                            type: boolean
                          reason:
                            type: string
                            description: Why it happens, and what is lost.
                        required:
                          - path
                          - type
                          - action
                      description: >-
                        What applying it does: up to 500 changes, those that lose data first, and then other destructive
                        ones.
                  required:
                    - id
                    - changes
                drift:
                  description: Up to 200 resources that differ from the template.
                  type: array
                  items:
                    type: object
                    properties:
                      path:
                        type: string
                        description: The resource, by its names through nested stacks, such as web_group/14/server.
                      kind:
                        type: string
                        description: Missing, Changed, Unhealthy, Taken (by another stack) or Unreadable.
                      reason:
                        type: string
                        description: What is wrong, where the kind does not say it all.
                      properties:
                        description: The properties that differ.
                        type: array
                        items:
                          type: string
                      values:
                        description: The values of those properties, of up to 512 characters each, with secrets masked.
                        type: array
                        items:
                          type: object
                          properties:
                            property:
                              type: string
                              description: The property.
                            wanted:
                              type: string
                              description: 'What the template says: a string as it is, and any other value as JSON.'
                            actual:
                              type: string
                              description: What the cloud has, in the same form.
                          required:
                            - property
                            - wanted
                            - actual
                    required:
                      - path
                      - kind
                requests:
                  description: The answer to the last value of each annotation.
                  type: object
                  additionalProperties:
                    type: object
                    properties:
                      value:
                        type: string
                        description: The annotation's value.
                      result:
                        type: string
                        description: Accepted, Refused or Ignored.
                      message:
                        type: string
                        description: What was done, or why not.
                    required:
                      - value
                      - result
                      - message
                hooks:
                  description: Up to 200 hooks that wait for the clear-hook annotation.
                  type: array
                  items:
                    type: object
                    properties:
                      path:
                        type: string
                        description: The resource, by its names through nested stacks, such as web_group/14/server.
                      hook:
                        type: string
                        description: The hook, such as pre-update.
                    required:
                      - path
                      - hook
                snapshots:
                  description: The stack's snapshots, up to 100.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: Its name.
                      time:
                        type: string
                        description: When it was taken.
                        format: date-time
                      status:
                        type: string
                        description: How it went.
                    required:
                      - name
                      - time
                      - status
                omitted:
                  description: How many items each list left out. Lists are also bounded in bytes, so that the status always fits.
                  type: object
                  additionalProperties:
                    type: integer
                    description: A number of items.
                    format: int64
              description: What the operator last saw and did.
              default:
                observedGeneration: -1
