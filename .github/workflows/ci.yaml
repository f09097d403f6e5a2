name: ci

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: {node-version: 24, cache: npm}
      - uses: mamba-org/setup-micromamba@v2
      - run: npm run lint
      - run: npm test -- --all --project unit --project simulator
      - run: npm run test:package

  end-to-end:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: {node-version: 24, cache: npm}
      # Tests that restart the API server or delete the CRD start a control plane of their own.
      - uses: mamba-org/setup-micromamba@v2
      - uses: helm/kind-action@v1
        with: {cluster_name: heatstack}
      - run: |
          kind get kubeconfig --name heatstack > "$RUNNER_TEMP/kubeconfig"
          HEATSTACK_TEST_KUBECONFIG="$RUNNER_TEMP/kubeconfig" npm test -- --all --project e2e

  pod:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: azure/setup-helm@v4
      - uses: helm/kind-action@v1
        with: {cluster_name: heatstack}
      - name: Build the image
        run: |
          docker build --tag heatstack-operator:ci .
          kind load docker-image heatstack-operator:ci --name heatstack
      - name: Install under the restricted profile
        run: |
          kubectl apply -f deploy/namespace.yaml
          helm install heatstack-operator charts/heatstack-operator --namespace heatstack-system --set image.tag=ci --wait
      - name: Run a stack
        run: |
          kubectl apply -f test/fixtures/install/cloudless-stack.yaml
          kubectl wait --for=condition=Ready heatstack/cloudless --timeout=2m
          kubectl delete heatstack cloudless --timeout=2m
      - if: failure()
        run: |
          kubectl describe pods --namespace heatstack-system
          kubectl logs --namespace heatstack-system --selector app.kubernetes.io/name=heatstack-operator --tail=-1

  publish:
    if: github.ref_type == 'tag' && vars.REGISTRY != ''
    needs: [checks, end-to-end, pod]
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
      packages: write
      # cosign signs with the workflow's identity.
      id-token: write
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v4
      - uses: azure/setup-helm@v4
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - uses: sigstore/cosign-installer@v3
      - name: Check the tag
        run: |
          version=$(jq --raw-output .version package.json)
          [ "$GITHUB_REF_NAME" = "v$version" ] || { echo "::error::package.json has version $version"; exit 1; }
          echo "VERSION=$version" >> "$GITHUB_ENV"
      - name: Log in
        env:
          USERNAME: ${{ secrets.REGISTRY_USERNAME || github.actor }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: |
          printenv PASSWORD | docker login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin
          printenv PASSWORD | helm registry login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin
      - name: Publish the image
        run: |
          docker buildx build --platform linux/amd64,linux/arm64 --sbom=true --provenance=mode=max --push \
            --tag "$REGISTRY/heatstack-operator:$VERSION" --metadata-file "$RUNNER_TEMP/image.json" .
          digest=$(jq --raw-output '."containerimage.digest"' "$RUNNER_TEMP/image.json")
          cosign sign --yes --recursive "$REGISTRY/heatstack-operator@$digest"
      - name: Publish the chart
        run: |
          sed --in-place "s|^  repository: .*|  repository: $REGISTRY/heatstack-operator|" charts/heatstack-operator/values.yaml
          helm package charts/heatstack-operator
          helm push "heatstack-operator-$VERSION.tgz" "oci://$REGISTRY/charts"

  plugin:
    if: github.ref_type == 'tag'
    needs: [checks, end-to-end, pod]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/setup-node@v4
        with: {node-version: 24}
      - name: Build the archive and its krew manifest
        run: |
          [ "$GITHUB_REF_NAME" = "v$(jq --raw-output .version package.json)" ]
          npm ci --ignore-scripts
          npm run build
          node scripts/plugin-archive.ts "$RUNNER_TEMP/release" "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - name: Publish them
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release view "$GITHUB_REF_NAME" > /dev/null || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" "$RUNNER_TEMP"/release/*
