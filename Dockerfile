# Any image with npm, a shell and Node 24 or newer. Node 22 lacks --memory-saver-mode.
ARG BASE_IMAGE=node:24-slim
# Any image with that Node on its PATH.
ARG RUNTIME_IMAGE=${BASE_IMAGE}

FROM ${BASE_IMAGE} AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY scripts/bundle.js scripts/
COPY src src
RUN npm run build

FROM ${BASE_IMAGE} AS dependencies
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --omit=dev --ignore-scripts

FROM ${RUNTIME_IMAGE}
ENV NODE_ENV=production
# Name look-ups get half of this pool. With the default of 4, two names that never resolve would hold up every tenant.
ENV UV_THREADPOOL_SIZE=64
# glibc would give each thread a pool of memory of its own, and seldom return any of it.
ENV MALLOC_ARENA_MAX=2
WORKDIR /app
COPY --from=dependencies /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json LICENSE ./
COPY bin bin
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
EXPOSE 8000 8004 8080
# With memory to spare, V8 keeps over 100 MiB for each thread's new objects and lets garbage grow to three times the live
# heap. --memory-saver-mode compacts the heap, of which a third is otherwise holes. Without --min-semi-space-size it
# would also shrink the room for new objects. NODE_OPTIONS does not accept all of these flags, so deploy/heat-api and
# the chart repeat them to start /app/bin/heatstack-api.js.
ENTRYPOINT ["node", "--min-semi-space-size=8", "--max-semi-space-size=8", "--heap-growing-percent=50", "--memory-saver-mode", "/app/bin/heatstack-operator.js"]
