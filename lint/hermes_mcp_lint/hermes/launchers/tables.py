"""The options of each tool, as text that `options.load_table` parses on first use.

An item lists an option's spellings, the canonical one last, and ends in one `=` for each value that it takes.
Sources: the help of npm 11.21, pnpm 12.31, bun 1.5, uv 0.14, pipx 1.22, Docker 28.2, Podman 5.8, Compose and
Node.js 26, plus a few aliases that the help omits. The tables of wrappers and bridges may be partial.
"""

NPM = """
--_auth= --access= -a|--all --allow-same-version --allow-directory= --allow-file= --allow-git= --allow-remote=
--allow-scripts= --also= --audit --audit-level= --auth-type= --enjoy-by|--before= --bin-links --browser= --bypass-2fa
--ca= --cache= --cache-max= --cache-min= --cafile= -c|--call= --cert= --cidr= --color --commit-hooks --cpu=
--dangerously-allow-all-scripts --depth= --desc|--description --dev --diff= --diff-ignore-all-space --diff-name-only
--diff-no-prefix --diff-dst-prefix= --diff-src-prefix= --diff-text --diff-unified= --dry-run --editor= --engine-strict
--expect-result-count= --expect-results --expires= --fetch-retries= --fetch-retry-factor= --fetch-retry-maxtimeout=
--fetch-retry-mintimeout= --fetch-timeout= -f|--force --foreground-scripts --format-package-lock --fund --git=
--git-tag-version -g|--global --globalconfig= --global-style --heading= --https-proxy= --if-present --ignore-scripts
--include= --include-staged --iwr|--include-workspace-root --include-attestations --init-author-email=
--init-author-name= --init-author-url= --init-license= --init-module= --init-type= --init-version= --init-private
--init.author.email= --init.author.name= --init.author.url= --init.license= --init.module= --init.version=
--install-links --install-strategy= --json --key= --legacy-bundling --legacy-peer-deps --libc= --link --local-address=
-L|--location= --lockfile-version= --loglevel= --logs-dir= --logs-max= -l|--long --name= --maxsockets= -m|--message=
--min-release-age= --min-release-age-exclude= --node-gyp= --node-options= --noproxy= --offline --omit=
--omit-lockfile-registry-resolved --only= --orgs= --optional --os= --otp= --package= --package-lock --package-lock-only
--pack-destination= --packages= -p|--porcelain|--parseable --allow-scripts-pending --allow-scripts-pin --prefer-dedupe
--prefer-offline --prefer-online -C|--prefix= --preid= --production --progress --provenance --provenance-file= --proxy=
--readonly|--read-only --rebuild-bundle --reg|--registry= --replace-registry-host= -S|--save -B|--save-bundle
-D|--save-dev -E|--save-exact -O|--save-optional --save-peer --save-prefix= -P|--save-prod --sbom-format= --sbom-type=
--scope= --scopes= --packages-all --packages-and-scopes-permission= --orgs-permission= --password= --token-description=
--script-shell= --searchexclude= --searchlimit= --searchopts= --searchstaleness= --shell= --shrinkwrap --sign-git-commit
--sign-git-tag --strict-peer-deps --strict-allow-scripts --strict-ssl --tag= --tag-version-prefix= --timing --umask=
--unicode --update-notifier -h|-H|-?|--help|--usage --user-agent= --userconfig= -v|--version --versions --viewer=
--which= -w|--workspace= --ws|--workspaces --workspaces-update -y|--y|--yes -d --dd --ddd --quiet -q -s --silent
--verbose --local -n --no --no-install
"""

NPX = "-p|--package= -n= --browser"

PNPM = """
-v|--version --package= --allow-build= -c|--shell-mode --cpu= --os= --libc= -y|--yes --env-file= -C|--dir= --store-dir=
--state-dir= --npmrc-auth-file= --ignore-workspace --workspace-packages= --registry= --https-proxy= --http-proxy=
--no-proxy= --color --reporter= --loglevel= --no-progress --stream --aggregate-output --use-stderr -r|--recursive
-F|--filter= --filter-prod= -w|--workspace-root --fail-if-no-match --no-fail-if-no-match --include-workspace-root
--no-include-workspace-root --test-pattern= --changed-files-ignore-pattern= --sort --no-sort --reverse
--workspace-concurrency= --parallel -h|--help -s|--silent
"""

UV = """
-w|--with= --with-editable= --with-requirements= --isolated --env-file= --no-env-file --python-platform= --index=
--default-index= -i|--index-url= --extra-index-url= -f|--find-links= --no-index --index-strategy= --keyring-provider=
-U|--upgrade -P|--upgrade-package= --upgrade-group= --resolution= --prerelease= --prerelease-package= --fork-strategy=
--exclude-newer= --exclude-newer-package= --no-sources --no-sources-package= --reinstall --reinstall-package=
--link-mode= --compile-bytecode -C|--config-setting= --config-settings-package= --no-build-isolation
--no-build-isolation-package= --no-build --no-build-package= --no-binary --no-binary-package= --require-build-hashes
--no-require-build-hashes -n|--no-cache --cache-dir= --refresh --refresh-package= -p|--python= --managed-python
--no-managed-python --no-python-downloads -q|--quiet -v|--verbose --color= --system-certs --tls-ca-store=
--offline --allow-insecure-host= --no-progress --directory= --project= --config-file= --no-config -h|--help --native-tls
--preview --no-preview --preview-features= --python-preference=
"""

UV_TOOL_RUN = "--from= -c|--constraints= -b|--build-constraints= --overrides= --lfs --torch-backend= -V|--version"

UV_RUN = """
--extra= --all-extras --no-extra= --no-dev --only-dev --group= --no-group= --no-default-groups --only-group=
--all-groups -m|--module --no-editable --no-editable-package= --exact --active --no-sync --locked --frozen -s|--script
--gui-script --all-packages --package= --no-project
"""

DOCKER = """
--config= -c|--context= -D|--debug -H|--host= -l|--log-level= --tls --tlscacert= --tlscert= --tlskey= --tlsverify
-v|--version
"""

DOCKER_RUN = """
--add-host= --annotation= -a|--attach= --blkio-weight= --blkio-weight-device= --cap-add= --cap-drop= --cgroup-parent=
--cgroupns= --cidfile= --cpu-count= --cpu-percent= --cpu-period= --cpu-quota= --cpu-rt-period= --cpu-rt-runtime=
-c|--cpu-shares= --cpus= --cpuset-cpus= --cpuset-mems= -d|--detach --detach-keys= --device= --device-cgroup-rule=
--device-read-bps= --device-read-iops= --device-write-bps= --device-write-iops= --disable-content-trust --dns=
--dns-option= --dns-search= --domainname= --entrypoint= -e|--env= --env-file= --expose= --gpus= --group-add=
--health-cmd= --health-interval= --health-retries= --health-start-interval= --health-start-period= --health-timeout=
--help -h|--hostname= --init -i|--interactive --io-maxbandwidth= --io-maxiops= --ip= --ip6= --ipc= --isolation=
--kernel-memory= -l|--label= --label-file= --link= --link-local-ip= --log-driver= --log-opt= --mac-address= -m|--memory=
--memory-reservation= --memory-swap= --memory-swappiness= --mount= --name= --network= --network-alias= --no-healthcheck
--oom-kill-disable --oom-score-adj= --pid= --pids-limit= --platform= --privileged -p|--publish= -P|--publish-all --pull=
-q|--quiet --read-only --restart= --rm --runtime= --security-opt= --shm-size= --sig-proxy --stop-signal= --stop-timeout=
--storage-opt= --sysctl= --tmpfs= -t|--tty --ulimit= --use-api-socket -u|--user= --userns= --uts= -v|--volume=
--volume-driver= --volumes-from= -w|--workdir= --net= --net-alias= --dns-opt=
"""

DOCKER_EXEC = """
-d|--detach --detach-keys= -e|--env= --env-file= -i|--interactive --privileged -t|--tty -u|--user= -w|--workdir=
--cidfile= -l|--latest --no-session --preserve-fd= --preserve-fds=
"""

PODMAN = """
--cdi-spec-dir= --cgroup-manager= --config= --conmon= -c|--connection= --events-backend= --help --hooks-dir= --identity=
--imagestore= --log-level= --module= --network-cmd-path= --network-config-dir= --out= -r|--remote --root= --runroot=
--runtime= --runtime-flag= --ssh= --storage-driver= --storage-opt= --syslog --tls-ca= --tls-cert= --tls-key= --tmpdir=
--transient-store --url= -v|--version --volumepath=
"""

PODMAN_RUN = """
--arch= --authfile= --cert-dir= --cgroup-conf= --cgroups= --chrootdirs= --conmon-pidfile= --creds= --decryption-key=
--env-host --env-merge= --gidmap= --group-entry= --health-log-destination= --health-max-log-count=
--health-max-log-size= --health-on-failure= --health-startup-cmd= --health-startup-interval= --health-startup-retries=
--health-startup-success= --health-startup-timeout= --hosts-file= --hostuser= --http-proxy --image-volume= --init-path=
--no-hostname --no-hosts --os= --passwd --passwd-entry= --personality= --pidfile= --pod= --pod-id-file= --preserve-fd=
--preserve-fds= --rdt-class= --read-only-tmpfs --replace --requires= --retry= --retry-delay= --rmi --rootfs --sdnotify=
--seccomp-policy= --secret= --shm-size-systemd= --subgidname= --subuidname= --systemd= --timeout= --tls-verify --tz=
--uidmap= --umask= --unsetenv= --unsetenv-all --variant=
"""

COMPOSE = """
--all-resources --ansi= --compatibility --dry-run --env-file= -f|--file= --parallel= --profile= --progress=
--project-directory= -p|--project-name=
"""

COMPOSE_RUN = """
--build --cap-add= --cap-drop= -d|--detach --dry-run --entrypoint= -e|--env= --env-from-file= -i|--interactive
-l|--label= --name= --no-deps -T|--no-tty -p|--publish= --pull= -q|--quiet --quiet-build --quiet-pull --remove-orphans
--rm -P|--service-ports --use-aliases -u|--user= -v|--volume= -w|--workdir= --index= --privileged -t|--tty --no-TTY
"""

NODE = """
--max-old-space-size --max-semi-space-size --stack-size
--abort-on-uncaught-exception --allow-addons --allow-child-process --allow-ffi --allow-fs-read= --allow-fs-vfs
--allow-fs-write= --allow-inspector --allow-net --allow-openssl-store --allow-wasi --allow-worker --bench
--bench-isolation= --bench-name-pattern= --bench-reporter= --bench-reporter-destination= --bench-samples=
--bench-warmup= --build-sea= --build-snapshot --build-snapshot-config= -c|--check --completion-bash -C|--conditions=
--experimental-config-file|--experimental-default-config-file|--config-file --cpu-prof --cpu-prof-dir=
--cpu-prof-interval= --cpu-prof-name= --diagnostic-dir= --disable-proto= --disable-sigusr1 --disable-warning=
--disable-wasm-trap-handler --disallow-code-generation-from-strings --dns-result-order= --enable-etw-stack-walking
--enable-fips --enable-fips-indicator-events --enable-source-maps --entry-url --env-file= --env-file-if-exists=
-e|--eval= --experimental-addon-modules --experimental-bench --experimental-eventsource
--experimental-import-meta-resolve --experimental-import-text --experimental-inspector-network-resource
--loader|--experimental-loader= --experimental-network-inspection --experimental-package-map=
--experimental-print-required-tla --experimental-sea-config= --experimental-storage-inspection
--experimental-stream-iter --experimental-strip-private-modules --experimental-test-coverage
--experimental-test-module-mocks --experimental-test-tag-filter= --experimental-vfs --experimental-vm-modules
--experimental-web-worker --experimental-worker-inspection --expose-gc --force-context-aware --force-fips
--force-node-api-uncaught-exceptions-policy --frozen-intrinsics --heap-prof --heap-prof-dir= --heap-prof-interval=
--heap-prof-name= --heapsnapshot-near-heap-limit= --heapsnapshot-signal= -h|--help --icu-data-dir= --import=
--input-type= --insecure-http-parser --inspect --inspect-brk --debug-port|--inspect-port= --inspect-publish-uid=
--inspect-wait -i|--interactive --interpreted-frames-native-stack --jitless --localstorage-file= --max-http-header-size=
--max-old-space-size-percentage= --network-family-autoselection-attempt-timeout= --no-addons --no-async-context-frame
--no-deprecation --no-experimental-detect-module --no-experimental-ffi --no-experimental-global-navigator
--no-experimental-repl-await --no-experimental-require-module --no-experimental-sqlite --no-experimental-websocket
--webstorage|--no-experimental-webstorage --no-extra-info-on-fatal-exception --no-force-async-hooks-checks
--no-global-search-paths --enable-network-family-autoselection|--no-network-family-autoselection --no-require-module
--experimental-strip-types|--no-strip-types --no-warnings --no-worker-snapshot --node-memory-debug --openssl-config=
--openssl-legacy-provider --openssl-shared-config --pending-deprecation --permission --permission-audit
--preserve-symlinks --preserve-symlinks-main -p|--print --process-timeout= --prof --prof-process --redirect-warnings=
--report-compact --report-directory|--report-dir= --report-exclude-env --report-exclude-network --report-filename=
--report-on-fatalerror --report-on-process-timeout --report-on-signal --report-signal= --report-uncaught-exception
-r|--require= --run= --secure-heap= --secure-heap-min= --snapshot-blob= --test --test-concurrency=
--test-coverage-branches= --test-coverage-exclude= --test-coverage-functions= --test-coverage-include=
--test-coverage-include-all --test-coverage-lines= --test-forbid-only --test-force-exit --test-global-setup=
--experimental-test-isolation|--test-isolation= --test-name-pattern= --test-only --test-random-seed= --test-randomize
--test-reporter= --test-reporter-destination= --test-rerun-failures= --test-shard= --test-skip-pattern= --test-timeout=
--test-update-snapshots --throw-deprecation --title= --tls-cipher-list= --tls-keylog= --tls-max-v1.2 --tls-max-v1.3
--tls-min-v1.0 --tls-min-v1.1 --tls-min-v1.2 --tls-min-v1.3 --trace-deprecation --trace-env --trace-env-js-stack
--trace-env-native-stack --trace-event-categories= --trace-event-file-pattern= --trace-exit --trace-promises
--trace-require-module= --trace-sigint --trace-sync-io --trace-tls --trace-uncaught --trace-warnings
--track-heap-objects --unhandled-rejections= --use-bundled-ca --use-env-proxy --use-largepages= --use-openssl-ca
--use-system-ca --v8-options --v8-pool-size= -v|--version --vfs-load= --watch --watch-kill-signal= --watch-path=
--watch-preserve-output --zero-fill-buffers
"""

BUNX = """
--bun -p|--package= --no-install --cwd= --env-file= --minimum-release-age= --registry= --ca= --cafile= --use-system-ca
--use-openssl-ca --use-bundled-ca --trust --ignore-scripts --verbose --silent -y|--yes
"""

YARN = "-p|--package= -q|--quiet --cwd="

PIPX = """
-h|--help -q|--quiet -v|--verbose --skip-maintenance --global --no-cache --refresh --no-path-check --python-args= --path
--pypackages --with= --spec= --python= --fetch-python= --fetch-missing-python --system-site-packages -i|--index-url=
-e|--editable --pip-args= --cooldown= --backend=
"""

PYTHON = "-b -B -c= -d -E -h|--help -i -I -m= -O -P -q -s -S -u -v -V|--version -W= -x -X= --check-hash-based-pycs="

ENV = """
-i|--ignore-environment -0|--null -u|--unset= -C|--chdir= -S|--split-string= -v|--debug -a|--argv0= -P= --block-signal
--default-signal --ignore-signal --list-signal-handling --help --version
"""

SUDO = "-E|--preserve-env -H|--set-home -n|--non-interactive -u|--user= -g|--group= -D|--chdir="

TIMEOUT = "-k|--kill-after= -s|--signal= -v|--verbose -f|--foreground -p|--preserve-status"

NICE = "-n|--adjustment="

STDBUF = "-i|--input= -o|--output= -e|--error="

SHELL = "-c -l|--login -i -e -u -x -f -o= -O= --noprofile --norc --posix --rcfile="

SSH = """
-4 -6 -A -a -C -f -G -g -K -k -M -N -n -q -s -T -t -V -v -X -x -Y -y -B= -b= -c= -D= -E= -e= -F= -I= -i= -J= -L= -l= -m=
-O= -o= -P= -p= -Q= -R= -S= -W= -w=
"""

WSL = "-d|--distribution= -u|--user= --cd= -e|--exec --shell-type= --system"

MCP_REMOTE = """
--allow-http --client-credentials --debug --device-code --disable-cookies --disable-resource-parameter --enable-proxy
--ipv4 --keep-alive --no-oauth --silent --skip-issuer-metadata-validation --use-id-token --auth-success-url=
--auth-timeout= --authorization-server= --authorize-param= --bind-host= --body-timeout= --callback-path=
--client-metadata-url= --connect-timeout= --header= --header-command= --header-command-timeout= --header-file=
--headers-timeout= --host= --ignore-tool= --ping-interval= --protocol= --resource= --static-oauth-client-info=
--static-oauth-client-metadata= --token-endpoint= --transport=
"""

MCP_PROXY = """
-H|--headers== -e|--env== --named-server== --digest --no-verify-ssl --pass-environment --no-pass-environment --debug
--no-debug --stateless --no-stateless --transport= --client-id= --client-secret= --token-url= --username= --password=
--verify-ssl= --cwd= --log-level= --named-server-config= --port= --host= --sse-port= --sse-host= --allow-origin=
--expose-header=
"""

SUPERGATEWAY = "--stdio= --sse= --streamableHttp= --config= --header= --oauth2Bearer= --outputTransport= --logLevel="
