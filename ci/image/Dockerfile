# The simulator's image. ci/image/context gathers root/ from this machine, so no registry is needed.
FROM scratch
COPY root /
ENV PATH=/opt/zhpe-test/bin:/opt/zhpe-test/runtime/bin:/bin LANG=C.UTF-8
WORKDIR /tmp
CMD ["zhpe-test", "sim", "serve", "--socket", "/run/zhpe/socket"]
