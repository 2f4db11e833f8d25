"""Files that each hold one generated secret: a layout, filled with a name and a value.

The rules were tuned on `TUNING`. `KEPT_ASIDE` was written afterwards; docs/secrets.md gives its first result, from
before any rule was changed to suit it.
"""

import base64
import random
import string
import uuid
from dataclasses import dataclass

from tests import fake_secrets as fake

# In a layout, «S» is the name in SCREAMING_CASE, «s» in snake_case, «c» in camelCase, «P» in PascalCase,
# «k» in kebab-case and «d» in dotted.case; «v» is the value.
TUNING = (
    (".env", "DEBUG=false\n«S»=«v»\nPORT=8080\n"),
    ("deploy/.env.production", 'export «S»="«v»"\r\n'),
    ("app/settings.py", 'import os\n\n«S» = "«v»"\n'),
    ("app/client.py", 'client = Client(host=HOST, «s»="«v»", retries=3)\n'),
    ("app/config.py", 'class Config:\n    «s»: str = os.environ.get("«S»", "«v»")\n'),
    ("src/config.js", "module.exports = {\n  «c»: '«v»',\n};\n"),
    ("src/env.ts", 'export const «c»: string = process.env.«S» ?? "«v»";\n'),
    ("cmd/main.go", 'func main() {\n\t«c» := "«v»"\n}\n'),
    ("src/main/java/com/example/App.java", '  private static final String «S» = "«v»";\n'),
    ("src/Startup.cs", 'options.«P» = "«v»";\n'),
    ("config/initializers/service.rb", "Service.configure(:«s» => '«v»')\n"),
    ("wp-config.php", "<?php\ndefine('«S»', '«v»');\n"),
    ("src/main.rs", 'const «S»: &str = "«v»";\n'),
    ("config/app.yaml", "service:\n  «s»: «v»\n  timeout: 30\n"),
    ("k8s/deployment.yaml", 'env:\n  - name: «S»\n    value: "«v»"\n'),
    ("compose.yaml", "services:\n  web:\n    environment:\n      - «S»=«v»\n"),
    ("appsettings.json", '{\n  "Service": {"«P»": "«v»", "Retries": 3}\n}\n'),
    ("config.toml", '[service]\n«s» = "«v»"\n'),
    ("setup.ini", "[service]\n«s» = «v»\n"),
    ("settings.xml", "<server>\n  <«c»>«v»</«c»>\n</server>\n"),
    ("web.config", '<add key="«P»" value="«v»" />\n'),
    ("application.properties", "app.«d»=«v»\n"),
    ("Dockerfile", "FROM debian\nENV «S» «v»\n"),
    ("deploy.sh", "#!/bin/sh\n./release --«k» '«v»' --yes\n"),
    ("main.tf", 'resource "service" "main" {\n  «s» = "«v»"\n}\n'),
    ("README.md", "Run it:\n\n    «S»=«v» ./start\n"),
)
KEPT_ASIDE = (
    (".envrc", "use flake\nexport «S»=«v»\n"),
    ("infra/app.service", '[Service]\nEnvironment="«S»=«v»"\nExecStart=/usr/bin/app\n'),
    (".github/workflows/deploy.yml", "jobs:\n  ship:\n    env:\n      «S»: '«v»'\n"),
    ("charts/app/values.yaml", 'global:\n  auth:\n    «c»: "«v»" # for now\n'),
    ("ansible/group_vars/all", "---\nvault_«s»: '«v»'\n"),
    ("ecs/task.json", '{\n  "environment": [\n    {\n      "name": "«S»",\n      "value": "«v»"\n    }\n  ]\n}\n'),
    ("api.postman_environment.json", '{"values":[{"key":"«c»","value":"«v»","enabled":true}]}'),
    ("wrangler.toml", "[vars]\n«S» = '«v»'\n"),
    ("etc/app.cfg", "[remote]\n«k»: «v»\n"),
    ("gradle.properties", "org.gradle.jvmargs=-Xmx2g\nrelease«P» = «v»\n"),
    ("application.conf", 'app {\n  «k» = "«v»"\n  «k» = ${?«S»}\n}\n'),
    ("app/src/main/res/values/strings.xml", '<string name="«s»" translatable="false">«v»</string>\n'),
    ("AndroidManifest.xml", '<meta-data\n    android:name="com.shop.«S»"\n    android:value="«v»" />\n'),
    ("pom.xml", "<properties>\n    <«d»>«v»</«d»>\n</properties>\n"),
    ("Containerfile", 'FROM alpine\nENV LANG=C.UTF-8 \\\n    «S»="«v»"\n'),
    ("scripts/run.bash", "docker run --rm -e «S»='«v»' shop:latest\n"),
    ("scripts/setup.bat", "@echo off\r\nset «S»=«v»\r\n"),
    ("scripts/Publish.ps1", "$env:«S» = '«v»'\r\n"),
    ("Jenkinsfile", "pipeline {\n  environment {\n    «S» = '«v»'\n  }\n}\n"),
    ("prod.tfvars", 'region = "eu-west-1"\n«s»   = "«v»"\n'),
    ("shop/sync.py", "options = dict(\n    verify=True,\n    «s»='«v»',\n)\n"),
    ("shop/boot.py", "os.environ.setdefault('«S»', '«v»')\n"),
    ("web/Widget.tsx", 'return <Widget «c»="«v»" compact />;\n'),
    ("pkg/remote/client.go", 'config := &remote.Config{\n\tHost:   host,\n\t«P»: "«v»",\n}\n'),
    ("src/Main.kt", 'private const val «S»: String = "«v»"\n'),
    ("src/Remote.java", 'properties.put("«d»", "«v»");\n'),
    ("App/Remote.swift", 'static let «c» = "«v»"\n'),
    ("lib/remote.dart", "final String _«c» = '«v»';\n"),
    ("config/prod.exs", 'config :shop, Shop.Remote,\n  «s»: "«v»"\n'),
    ("config/services.php", "<?php\nreturn [\n    '«s»' => env('«S»', '«v»'),\n];\n"),
    ("lib/remote.rb", "«S» = ENV.fetch('«S»') { '«v»' }\n"),
    ("src/remote.cpp", 'const std::string k«P»{"«v»"};\n'),
    ("bin/report.pl", "my $«s» = '«v»';\n"),
    ("notes/handover.txt", "Staging\n«k»: «v»\n"),
)

_SYMBOLS = string.ascii_letters + string.digits + "!@#$%^&*()_+-="


def _chosen_password(seed):
    pick = random.Random(seed).choice
    word = pick(["Winter", "Falcon", "Marmalade", "Lisbon", "Thunder", "Gr33nhouse", "Bl4ckbird", "Orchid"])
    return f"{word}{pick(['', 'River', '_Oak', 'M00n'])}{pick(range(7, 2030))}{pick(['', '!', '!', '@x', '*'])}"


_PASSWORD_NAMES = ("password", "db password", "smtp pass", "admin passwd", "redis password", "keystore passphrase")
_KEY_NAMES = ("api key", "client secret", "auth token", "secret key", "access token", "billing api key", "signing key")
_VALUES = {
    "Provider tokens": (
        (*_KEY_NAMES, "value", "upstream"),
        (
            fake.github_token, fake.gitlab_token, fake.slack_token, fake.stripe_key, fake.google_key,
            fake.sendgrid_key, fake.json_web_token, lambda seed: fake.aws_key_pair(seed)[0],
        ),
    ),
    "Keys with no prefix": (
        _KEY_NAMES,
        (
            fake.api_key, fake.hex_key, lambda seed: fake.hex_key(seed, 64), lambda seed: fake.api_key(seed, 20),
            lambda seed: fake.characters(seed, 25, string.ascii_lowercase + string.digits),
            lambda seed: base64.b64encode(random.Random(seed).randbytes(32)).decode(),
            lambda seed: str(uuid.UUID(bytes=random.Random(seed).randbytes(16), version=4)),
        ),
    ),
    "Passwords": (
        _PASSWORD_NAMES,
        (lambda seed: fake.api_key(seed, 12), lambda seed: fake.characters(seed, 18, _SYMBOLS), _chosen_password),
    ),
    "Passwords in URLs": (
        ("database url", "broker", "upstream"),
        (lambda seed: f"postgres://app:{fake.password(seed)}@db.internal:5432/shop",),
    ),
}  # fmt: skip


@dataclass(frozen=True)
class Planted:
    group: str
    path: str
    content: bytes


def planted(layouts, seed, each=8):
    """`each` files for every layout and group of secrets."""
    chance = random.Random(seed)
    for path, layout in layouts:
        for group, (names, makers) in _VALUES.items():
            for _ in range(each):
                value = chance.choice(makers)(chance.getrandbits(64))
                yield Planted(group, path, _filled(layout, chance.choice(names).split(), value).encode())


def _filled(layout, words, value):
    pascal = "".join(word.title() for word in words)
    fillings = {
        "S": "_".join(words).upper(), "s": "_".join(words), "c": words[0] + pascal[len(words[0]) :], "P": pascal,
        "k": "-".join(words), "d": ".".join(words), "v": value,
    }  # fmt: skip
    for mark, filling in fillings.items():
        layout = layout.replace(f"«{mark}»", filling)
    return layout
