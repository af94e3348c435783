# The function's runtime image, for those who build with Docker. `npm run package` makes the same without it.
ARG BASE_IMAGE=gcr.io/distroless/nodejs24-debian13:nonroot

# The bundle is plain JavaScript, so one native build serves every platform.
FROM --platform=$BUILDPLATFORM node:24-slim AS build
WORKDIR /src
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run package -- --only bundle

FROM ${BASE_IMAGE}
COPY --from=build /src/_output/bundle /function
WORKDIR /function
ENV HOME=/function
USER 2000:2000
EXPOSE 9443
ENTRYPOINT ["/nodejs/bin/node", "--min-semi-space-size=4", "--no-concurrent-recompilation", "/function/server.mjs"]
