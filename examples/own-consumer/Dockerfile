# From the repository's root:
#   CGO_ENABLED=0 GOOS=linux go build -o bin/own-consumer ./examples/own-consumer
#   docker build --tag invoicer:dev --file examples/own-consumer/Dockerfile bin
FROM scratch
COPY own-consumer /
USER 65532
ENTRYPOINT ["/own-consumer"]
