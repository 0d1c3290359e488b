# BASE is Debian 12 or Ubuntu 24.04, from any registry.
ARG BASE=docker.io/library/debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
# The packages come first, so that a change to the code does not install them again.
COPY tools/setup tools/common.sh tools/
RUN tools/setup build
COPY . .
RUN cmake -S . -B build -G Ninja -DGPUSHARE_TESTS=OFF -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 \
 && cmake --build build --parallel "$(nproc)" --target gpushare-scheduler gpushare-agent
# Each program, and the packages that hold its libraries; their names differ from one base to the next.
RUN for program in gpushare-scheduler gpushare-agent; do \
      install -D --strip "build/bin/$program" "/out/$program" \
   && objdump -p "/out/$program" | awk '$1 == "NEEDED" { print "*/" $2 }' \
    | xargs dpkg-query --search | cut -d: -f1 | sort -u >"/out/$program.packages" || exit; \
    done

FROM ${BASE} AS agent
COPY --from=build /out/gpushare-agent.packages /tmp/packages
RUN apt-get update -qq \
 && DEBIAN_FRONTEND=noninteractive xargs -a /tmp/packages apt-get install -qq --no-install-recommends \
 && rm -rf /tmp/packages /var/lib/apt/lists/* /var/cache/apt/*
# It runs as root, who owns the kubelet's sockets. NVML comes from the node, by NVIDIA's runtime.
COPY --from=build /out/gpushare-agent /usr/local/bin/
RUN gpushare-agent --version
EXPOSE 9411
ENTRYPOINT ["/usr/local/bin/gpushare-agent"]

# The last stage is what a build with no --target yields.
FROM ${BASE} AS scheduler
COPY --from=build /out/gpushare-scheduler.packages /tmp/packages
RUN apt-get update -qq \
 && DEBIAN_FRONTEND=noninteractive xargs -a /tmp/packages apt-get install -qq --no-install-recommends ca-certificates \
 && rm -rf /tmp/packages /var/lib/apt/lists/* /var/cache/apt/*
COPY --from=build /out/gpushare-scheduler /usr/local/bin/
# A number, because the kubelet cannot check runAsNonRoot against a name.
USER 65532:65532
# A missing library fails the build, not the pod.
RUN gpushare-scheduler --version
EXPOSE 9410
ENTRYPOINT ["/usr/local/bin/gpushare-scheduler"]
