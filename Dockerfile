FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY artifacts artifacts
COPY cmd cmd
COPY pkg pkg
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -o /trainjob-apiserver \
    -ldflags "-s -w -X github.com/trainjob-apiserver/trainjob-apiserver/pkg/version.release=$VERSION" \
    ./cmd/trainjob-apiserver

FROM scratch
# For admission and audit webhooks that have public certificates.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /trainjob-apiserver /usr/local/bin/
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/trainjob-apiserver"]
