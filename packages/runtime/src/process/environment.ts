/** Enough to find and start a program, and nothing that could hold a credential. */
export const BASIC = [
  ...["PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR"],
  // macOS
  ...["__CF_USER_TEXT_ENCODING", "DEVELOPER_DIR"],
  // Windows, where the case of a name does not count
  ...["SystemRoot", "SystemDrive", "windir", "ComSpec", "PATHEXT", "TEMP", "TMP", "OS", "PROCESSOR_ARCHITECTURE"],
  ...["USERNAME", "USERDOMAIN", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA", "PSModulePath"],
  ...["ProgramData", "ProgramFiles", "ProgramFiles(x86)", "ProgramW6432"],
  // A version manager's shim finds its program by these.
  ...["VOLTA_HOME", "ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR", "MISE_CONFIG_DIR", "PYENV_ROOT", "RBENV_ROOT"],
  ...["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"],
];

const PROXIES = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]);

/** The proxy settings with a login in their address, which are credentials like any other. */
export const proxiesWithLogin = (): string[] => PROXIES.filter((name) => process.env[name]?.includes("@"));

/** What a person's own program needs to find its settings and reach its service. */
export const connectionSettings = (): string[] => [
  ...["CLAUDE_CONFIG_DIR", "CLAUDE_CODE_GIT_BASH_PATH", "CODEX_HOME"],
  ...[
    "NODE_EXTRA_CA_CERTS",
    "NODE_USE_ENV_PROXY",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
  ],
  ...PROXIES.filter((name) => !proxiesWithLogin().includes(name)),
];
