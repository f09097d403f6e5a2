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
      - name: Keep the image that was tested
        if: github.ref_type == 'tag'
        run: docker save --output image.tar heatstack-operator:ci
      - uses: actions/upload-artifact@v4
        if: github.ref_type == 'tag'
        with: {name: image, path: image.tar, retention-days: 1}

  publish:
    if: github.ref_type == 'tag' && vars.REGISTRY != ''
    needs: [checks, end-to-end, pod]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
      packages: write
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v4
      - uses: azure/setup-helm@v4
      - uses: actions/download-artifact@v4
        with: {name: image}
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
          docker load --input image.tar
          docker tag heatstack-operator:ci "$REGISTRY/heatstack-operator:$VERSION"
          docker push "$REGISTRY/heatstack-operator:$VERSION"
      - name: Publish the chart
        run: |
          sed --in-place "s|^  repository: .*|  repository: $REGISTRY/heatstack-operator|" charts/heatstack-operator/values.yaml
          helm package charts/heatstack-operator
          helm push "heatstack-operator-$VERSION.tgz" "oci://$REGISTRY/charts"
