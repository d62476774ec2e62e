import { shellQuote } from '../../core/text.ts';
import { type Ecosystem, firstMatch, tomlName, when } from './ecosystem.ts';

export const rust: Ecosystem = (folder) => {
  if (!folder.has('Cargo.toml')) return undefined;
  const manifest = folder.text('Cargo.toml');
  const all = /^\[workspace\]/m.test(manifest) ? ' --workspace' : '';
  return {
    name: tomlName(manifest, 'package'),
    language: 'Rust',
    framework: firstMatch(manifest, {
      Axum: /^axum\b/m,
      'Actix Web': /^actix-web\b/m,
      Rocket: /^rocket\b/m,
      Tauri: /^tauri\b/m,
    }),
    packageManager: 'cargo',
    commands: { lint: `cargo clippy${all}`, test: `cargo test${all}`, build: `cargo build${all}` },
  };
};

export const go: Ecosystem = (folder) => {
  if (!folder.has('go.mod')) return undefined;
  const manifest = folder.text('go.mod');
  const hasLinter = folder.names.some((name) => name.startsWith('.golangci.'));
  return {
    name: /^module\s+(\S+)/m
      .exec(manifest)?.[1]
      ?.replace(/\/v\d+$/, '')
      .split('/')
      .at(-1),
    language: 'Go',
    framework: firstMatch(manifest, { Gin: /gin-gonic\/gin\b/, Echo: /labstack\/echo\b/, Fiber: /gofiber\/fiber\b/ }),
    packageManager: 'go',
    commands: {
      lint: hasLinter ? 'golangci-lint run' : 'go vet ./...',
      test: 'go test ./...',
      build: 'go build ./...',
    },
  };
};

const JVM_FRAMEWORKS = {
  'Spring Boot': /spring-boot|springframework\.boot/,
  Quarkus: /quarkus/,
  Android: /com\.android\./,
};

export const maven: Ecosystem = (folder) => {
  if (!folder.has('pom.xml')) return undefined;
  const pom = folder.text('pom.xml');
  const mvn = `${folder.has('mvnw') ? './mvnw' : 'mvn'} -B`;
  return {
    name: /<artifactId>([^<]+)/.exec(pom.replace(/<parent>.*?<\/parent>/s, ''))?.[1],
    language: pom.includes('kotlin-maven-plugin') ? 'Kotlin' : 'Java',
    framework: firstMatch(pom, JVM_FRAMEWORKS),
    packageManager: 'maven',
    commands: { test: `${mvn} test`, build: `${mvn} package -DskipTests` },
  };
};

export const gradle: Ecosystem = (folder) => {
  const files = folder.names.filter((name) => /^(build|settings)\.gradle(\.kts)?$/.test(name));
  if (files.length === 0) return undefined;
  const text = files.map(folder.text).join('\n');
  const command = folder.has('gradlew') ? './gradlew' : 'gradle';
  return {
    name: /rootProject\.name\s*=\s*["']([^"']+)/.exec(text)?.[1],
    language: /kotlin\(|jetbrains\.kotlin/.test(text) ? 'Kotlin' : 'Java',
    framework: firstMatch(text, JVM_FRAMEWORKS),
    packageManager: 'gradle',
    commands: { test: `${command} test`, build: `${command} assemble` },
  };
};

export const ruby: Ecosystem = (folder) => {
  if (!folder.has('Gemfile')) return undefined;
  const gemspec = folder.names.find((name) => name.endsWith('.gemspec'));
  const gems = `${folder.text('Gemfile')}\n${gemspec ? folder.text(gemspec) : ''}`.replace(/#.*/g, '');
  const isRails = /["']rails["']/.test(gems);
  const minitest = isRails ? 'bundle exec rails test' : when(folder.has('Rakefile'), 'bundle exec rake test');
  return {
    name: gemspec?.replace('.gemspec', ''),
    language: 'Ruby',
    framework: isRails ? 'Rails' : when(/["']sinatra["']/.test(gems), 'Sinatra'),
    packageManager: 'bundler',
    commands: {
      lint:
        when(/["']rubocop/.test(gems), 'bundle exec rubocop') ??
        when(/["']standard["']/.test(gems), 'bundle exec standardrb'),
      test:
        when(/["']rspec/.test(gems) || folder.has('.rspec'), 'bundle exec rspec') ??
        (folder.has('test') ? minitest : undefined),
    },
  };
};

export const dotnet: Ecosystem = (folder) => {
  const files = [/\.slnx?$/, /\.(cs|fs|vb)proj$/].flatMap((kind) => folder.names.filter((name) => kind.test(name)));
  const [file] = files;
  if (!file) return undefined;
  const text = folder.text(file);
  // With more than one of them in the folder, dotnet refuses to choose.
  const target = files.length > 1 ? ` ${shellQuote(file)}` : '';
  return {
    name: file.replace(/\.\w+$/, ''),
    language: /\.fsproj\b/.test(`${file} ${text}`) ? 'F#' : 'C#',
    framework: when(text.includes('Microsoft.NET.Sdk.Web'), 'ASP.NET Core'),
    packageManager: 'dotnet',
    commands: { test: when(/Test|\btests?\b/.test(text), `dotnet test${target}`), build: `dotnet build${target}` },
  };
};
