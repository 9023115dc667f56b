# From the repository's root: docker build -f deploy/Dockerfile -t domesday .
FROM rust:1.95-trixie AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked -p domesday

FROM debian:trixie-slim
RUN useradd --system --uid 743 domesday && install -d -o domesday -m 0700 /var/lib/domesday
COPY --from=build /source/target/release/domesday /usr/local/bin/
USER domesday
ENV DOMESDAY_HOME=/var/lib/domesday DOMESDAY_LISTEN=0.0.0.0:7436
VOLUME /var/lib/domesday
EXPOSE 7436
ENTRYPOINT ["domesday"]
CMD ["serve"]
