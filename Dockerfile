# Any image with Node 22.19 or newer, npm and a shell.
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
WORKDIR /app
COPY --from=dependencies /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json LICENSE ./
COPY bin bin
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
EXPOSE 8000 8080
ENTRYPOINT ["node", "/app/bin/heatstack-operator.js"]
