// What points each CLI at the scripted model: its environment, and files under HOME. Every key is a dummy.

export const MODEL_PORT = 8400;
const url = `http://127.0.0.1:${MODEL_PORT}`;

const claude = {
  ANTHROPIC_BASE_URL: url,
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  DISABLE_AUTOUPDATER: '1',
  DISABLE_TELEMETRY: '1',
};

export const SETTINGS = {
  claude: { env: { ...claude, ANTHROPIC_API_KEY: 'dummy' } },
  'claude-subscription': { env: { ...claude, CLAUDE_CODE_OAUTH_TOKEN: 'dummy' } },
  opencode: {
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    },
    home: {
      '.npmrc': `registry=${url}/\noffline=true\n`,
      '.config/opencode/opencode.json': {
        autoupdate: false,
        share: 'disabled',
        enabled_providers: ['anthropic'],
        model: 'anthropic/claude-sonnet-4-5',
        provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: 'dummy' } } },
      },
    },
  },
  codex: {
    env: { SCRIPTED_API_KEY: 'dummy' },
    home: {
      '.codex/config.toml': [
        'model = "gpt-5.5"',
        'model_provider = "scripted"',
        'check_for_update_on_startup = false',
        'analytics = { enabled = false }',
        'feedback = { enabled = false }',
        'features = { plugins = false, apps = false }',
        '[model_providers.scripted]',
        'name = "scripted"',
        `base_url = "${url}/v1"`,
        'wire_api = "responses"',
        'env_key = "SCRIPTED_API_KEY"',
      ].join('\n'),
    },
  },
  gemini: {
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'dummy' },
    home: {
      '.gemini/settings.json': {
        model: { name: 'gemini-2.5-pro' },
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      },
    },
  },
  pi: {
    env: { ANTHROPIC_API_KEY: 'dummy', PI_OFFLINE: '1', PI_TELEMETRY: '0' },
    home: { '.pi/agent/models.json': { providers: { anthropic: { baseUrl: url } } } },
  },
  copilot: {
    env: {
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: 'dummy',
      COPILOT_MODEL: 'gpt-4.1',
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
    },
  },
};
