# From the repository's root:
#   CGO_ENABLED=0 GOOS=linux go build -o bin/checkout ./examples/dapr/checkout
#   docker build --tag checkout:dev --file examples/dapr/checkout/Dockerfile bin
FROM scratch
COPY checkout /
USER 65532
ENTRYPOINT ["/checkout"]
