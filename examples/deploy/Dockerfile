# From the top of the repository:
#   docker build -f examples/deploy/Dockerfile -t turnout:local .
#   docker run -p 8080:8080 -v "$PWD/examples/links:/links:ro" turnout:local
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /turnout ./cmd/turnout && mkdir /data /scratch

# The binary holds its own time zones and country database.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /turnout /turnout
COPY --from=build --chown=65532:65532 /data /data
COPY --from=build --chown=65532:65532 /scratch /tmp
USER 65532:65532
WORKDIR /data
VOLUME /data
# For probes and Prometheus. Do not publish it.
ENV TURNOUT_ADMIN=:8081
# 8443 is for --https=:8443. HTTP/3 needs its UDP port too: -p 443:8443 -p 443:8443/udp
EXPOSE 8080 8443 8443/udp
ENTRYPOINT ["/turnout"]
CMD ["serve", "/links"]
