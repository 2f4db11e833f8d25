import base64
import json
import string

import pytest

from tests import fake_secrets as fake

KEY = fake.api_key(1)
PASSWORD = fake.password(1)
CHOSEN = "Marmalade" + "1987!"


def found(scanner, path, text):
    return [(secret.value, secret.confident) for secret in scanner.scan(path, text.encode())]


@pytest.mark.parametrize("value", [PASSWORD, KEY, CHOSEN])
@pytest.mark.parametrize(
    ("path", "layout"),
    [
        (".env", "DB_PASSWORD=«»"),
        (".env", "\ufeffexport PGPASSWORD='«»'  \r\n"),
        (".env", "DB_PASS=«» # rotated in May"),
        ("a.yaml", "db:\n  password: «»\n"),
        ("a.yaml", "password: >-\n  «»\n"),
        ("a.yaml", "db: {password: «», user: app}\n"),
        ("a.yaml", "- name: SMTP_PASSWORD\n  value: «»\n"),
        ("a.json", '{"user":"app","password":"«»","port":1}'),
        ("a.json", '[{"name": "DB_PASSWORD", "value": "«»"}]'),
        ("a.json", '{"Default": "Server=db;User Id=app;Password=«»;Encrypt=true"}'),
        ("a.ipynb", r'"password = \"«»\"\n",'),
        ("a.toml", 'password = """«»"""'),
        ("a.ini", "[db]\nPASSWD : «»\n"),
        ("a.properties", "spring.datasource.password=${DB_PASSWORD:«»}"),
        ("a.xml", "<password>«»</password>"),
        ("a.xml", "<db:password>\n  <![CDATA[«»]]>\n</db:password>"),
        ("a.xml", '<property name="password" value="«»"/>'),
        ("a.xml", '<Resource username="app" password="«»"/>'),
        ("a.xml", '<meta-data android:name="shop.PASSWORD" android:value="«»"/>'),
        ("a.rb", "ENV.fetch('DB_PASSWORD') { '«»' }"),
        ("a.cpp", 'std::string password{"«»"};'),
        ("a.plist", "<key>Password</key>\n<string>«»</string>"),
        ("Dockerfile", "FROM debian\nENV DB_PASSWORD «»\n"),
        ("Dockerfile", "ARG DB_PASSWORD=«»\n"),
        ("Dockerfile", 'RUN echo "root:«»" | chpasswd'),
        (".pgpass", "db:5432:shop:app:«»"),
        ("Makefile", "DB_PASSWORD ?= «»\n"),
        ("a.sh", 'DB_PASSWORD="${DB_PASSWORD:-«»}"'),
        ("a.sh", "migrate --password «» --yes"),
        ("a.sh", "migrate --password «» shop"),
        ("a.sh", "mysql -u app -p«» shop"),
        ("a.sh", "curl -s \\\n  -u app:«» https://api.internal"),
        ("a.sh", "sshpass -p '«»' ssh host"),
        ("a.ps1", '$password = ConvertTo-SecureString "«»" -AsPlainText'),
        (".netrc", "machine host login app password «»\n"),
        ("redis.conf", "requirepass «»\n"),
        ("a.sql", "CREATE USER app WITH PASSWORD '«»';"),
        ("a.sql", "CREATE USER app IDENTIFIED BY '«»';"),
        ("a.tf", 'variable "db_password" {\n  type = string\n  default = "«»"\n}'),
        ("a.py", 'password: str | None = (\n    "«»"\n)'),
        ("a.py", 'settings["password"] = "«»"'),
        ("a.py", 'os.getenv("DB_PASSWORD", "«»")'),
        ("a.py", 'env("DB_PASSWORD", default="«»")'),
        ("a.py", 'PASSWORD = os.environ.get("SMTP", "«»")'),
        ("a.py", 'if password == "«»":'),
        ("a.py", 'get(url, auth=("app", "«»"))'),
        ("a.py", "# password: «»"),
        ("a.py", 'connect("host=db password=«» user=app")'),
        ("a.js", "const pwd = process.env.DB_PASSWORD || `«»`;"),
        ("a.go", 'var dbPassword string = "«»"'),
        ("a.go", 'sql.Open("mysql", "app:«»@tcp(db:3306)/shop")'),
        ("a.c", '#define WIFI_PASSWORD "«»"'),
        ("src/main/java/com/example/A.java", 'source.setPassword("«»");'),
        ("A.java", 'DriverManager.getConnection(url, "app", "«»");'),
        ("build.gradle", '    storePassword "«»"'),
        ("a.py", 'URL = "postgresql+psycopg://app:«»@db.internal/shop"'),
        (".env", "REDIS_URL=redis://:«»@cache:6379"),
        ("package-lock.json", '"resolved": "https://ci:«»@registry.internal/a.tgz"'),
        ("a.yaml", "password: &shared «»\n"),
        ("a.yaml", "password:\n  «»\n"),
        ("a.yaml", "password:\r  «»\r"),
        ("a.xml", '<add value="«»" key="DbPassword"/>'),
        ("a.xml", "<Password type='plain' scope='db'>«»</Password>"),
        ("a.sh", "redis-cli -h cache -a «»"),
        ("a.py", 'smtp.login(sender, "«»")'),
        ("a.py", 'password: str = Field(default="«»")'),
        ("a.py", 'password = SecretStr("«»")'),
        ("a.js", "jwt.sign({ id: user.id }, '«»')"),
        ("A.java", 'if (password.equals("«»")) {'),
        ("", "For staging, the password is «»."),
        ("", "**Password:** `«»`"),
    ],
)
def test_a_password_is_found_in_any_syntax(scanner, path, layout, value):
    assert found(scanner, path, layout.replace("«»", value)) == [(value, True)]


@pytest.mark.parametrize("value", [KEY, fake.hex_key(1)])
@pytest.mark.parametrize(
    ("path", "layout"),
    [
        ("a.py", 'API_KEY_BILLING = "«»"'),
        ("a.py", 'get("https://api.internal/v1?api_key=«»&page=2")'),
        ("a.py", 'headers = {"X-Api-Key": "«»"}'),
        ("a.py", 'headers = {"Authorization": "Token «»"}'),
        ("a.go", 'var jwtKey = []byte("«»")'),
        ("a.go", 'request.Header.Set("Authorization", "Bearer «»")'),
        ("a.py", 'get("https://api.internal/v1?key=«»")'),
        ("a.yml", "secret_key_base: «»"),
        (".env", "WEATHER_KEY=«»"),
        (".env.example", "CLIENT_SECRET=«»"),
        (".npmrc", "//registry.internal/:_authToken=«»"),
        ("a.sh", "git clone https://«»@git.internal/a.git"),
        ("docs/setup.md", 'curl -H "Authorization: Bearer «»" https://api.internal'),
        (".github/workflows/test.yml", "DEPLOY_TOKEN: «»"),
        ("locales/en.json", '{"apiKey": "«»"}'),
    ],
)
def test_a_key_without_a_prefix_is_found_by_its_context(scanner, path, layout, value):
    assert found(scanner, path, layout.replace("«»", value)) == [(value, True)]


@pytest.mark.parametrize(
    "value",
    [
        "", "changeme", "password", "Password123", "P@ssw0rd", "your-password-here", "<db-password>", "********",
        "xxxxxxxxxxxxxxxx", "${DB_PASSWORD}", "$DB_PASSWORD_2", "{{ vault_db_password }}", "{{.Values.password2}}",
        "${{ secrets.DB_PASSWORD }}", "%(password)s", "%DB_PASS2%", "$(cat /run/secrets/db)", "#{ENV['PASS_1']}",
        "/run/secrets/db_password_v2", "DB_PASSWORD_V2", "db-password-v2", "op://vault/db/password", "test-pass-4821",
        "abcdef1234567890", "a1b2c3d4e5f6a7b8", "Enter 8 characters", "Passwort", "Пароль", "^[a-zA-Z0-9]{8,}$",
        "settings.v2.password", "[masked]", f"$2b$12${KEY}", f"pbkdf2_sha256$600000${KEY}", f"ENC({KEY})",
        f"sha256:{fake.hex_key(1, 64)}", f"pk_live_{KEY}", f"sk_test_{KEY}", f"EJ[1:{KEY}:{KEY}]",
        f"ENC[AES256_GCM,data:{KEY}]", f"encrypted:{KEY}", f"AgB{fake.api_key(1, 700)}", "$webUrl/reset?a=$token",
    ],
)  # fmt: skip
@pytest.mark.parametrize("layout", ['password: "«»"', 'api_key = "«»"', "CLIENT_SECRET=«»"])
def test_a_placeholder_reference_or_hash_raises_nothing(scanner, layout, value):
    assert found(scanner, "settings.conf", layout.replace("«»", value)) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'password = os.environ["DB_PASSWORD_2"]'),
        ("a.py", "connect(password=dbPassword2024, token=b64urlTokenV2x509)"),
        ("a.py", '__all__ = ["ssh2_auth_password", "Ssh2AuthKeyFile200"]'),
        ("a.py", '"""You may pass `max_buffer_size=0`."""'),
        ("a.py", f'password_hash = "{KEY}"; public_key = "{KEY}"; cache_key = "{KEY}"; next_page_token = "{KEY}"'),
        ("a.py", 'HEADER = "-----BEGIN RSA ' + f'PRIVATE KEY-----"\nCOMMIT = "{fake.hex_key(1, 40)}"'),
        ("a.js", "e.keyCode===56?o.key=r.C0.DEL:e.keyCode===219?o.key=r.C0.ESC:0"),
        ("a.js", 'log("password:"+user2name+"!")'),
        ("a.json", '{"help": "Ask for a token",\n "wayToGetKookGuildID": "x"}'),
        ("a.yml", "secret: tls-cert-2024\nPOSTGRES_PASSWORD: postgres\nurl: postgres://user:password@localhost/db"),
        ("a.yml", "DB_PASSWORD=\nDB_HOST=db1.internal2\n"),
        ("a.yml", "password: " + base64.b64encode(b"changeme").decode()),
        ("a.yml", "password: !vault |\nPOSTGRES_PASSWORD: postgres123\npassword:\n  secretKeyRef2024:\n"),
        ("a.py", 'render_pass = "Shadow2048"'),
        (".env", "API_KEY=123e4567-e89b-12d3-a456-426614174000"),
        (".env", f"A=sk_live_{string.ascii_lowercase[:24]}\nB=AKIA{string.ascii_uppercase[:16]}"),
        (".github/workflows/test.yml", f"POSTGRES_PASSWORD: {CHOSEN}"),
        ("a.tf", "password = random_password.db2.result"),
        ("package.json", '{"jsonwebtoken": "^9.0.2", "generate-password": "1.7.1-beta2"}'),
        ("Podfile.lock", f"  AuthToken: {fake.hex_key(1, 40)}"),
        ("locales/de.json", '{"password": "Kennwort(8+Zeichen)"}'),
        ("messages_ja.properties", "login.password=パスワードは8文字以上です"),
        ("tests/test_login.py", f'login(password="{CHOSEN}")'),
        ("README.md", f"DB_PASSWORD={CHOSEN}"),
        ("README.md", "AKIA" + "IOSFODNN7EXAMPLE ghp_" + "x" * 36),
    ],
)
def test_what_only_resembles_a_secret_raises_nothing(scanner, path, text):
    assert found(scanner, path, text) == []


@pytest.mark.parametrize(
    ("path", "layout", "value"),
    [
        ("tests/test_api.py", 'token = "«»"', KEY),
        ("tests/test_api.py", 'session = "«»"', fake.json_web_token()),
        ("a.json", '{"key": "«»"}', KEY),
        ("a.py", 'token = "«»"', f"tok_test_{KEY}"),
        ("compose.yml", "url: postgres://app:«»@localhost/db", CHOSEN),
    ],
)
def test_what_may_well_be_harmless_is_not_confident(scanner, path, layout, value):
    assert found(scanner, path, layout.replace("«»", value)) == [(value, False)]


@pytest.mark.parametrize("escape", "nrt")
@pytest.mark.parametrize(
    "tokens", [[fake.stripe_key()], [fake.slack_token()], [fake.google_key()], fake.aws_key_pair()]
)
def test_a_token_on_a_line_of_its_own_inside_a_string_is_found(scanner, tokens, escape):
    text = f"\\{escape}".join(['{"output": "printed', *tokens, 'done"}'])

    assert found(scanner, "a.ipynb", text) == [(token, True) for token in tokens]


def test_an_encoded_password_keeps_both_spellings(scanner):
    basic = base64.b64encode(f"app:{PASSWORD}".encode()).decode()
    text = f"Authorization: Basic {basic}\nurl: amqp://app:{PASSWORD}%40@queue/\n"

    assert [secret.spellings for secret in scanner.scan("a.yml", text.encode())] == [
        (PASSWORD, basic),
        (f"{PASSWORD}@", f"{PASSWORD}%40"),
    ]


def test_a_password_in_a_kubernetes_secret_is_found(scanner):
    encoded = base64.b64encode(CHOSEN.encode()).decode()
    text = f"kind: Secret\nmetadata:\n  name: db\ndata:\n  password: {encoded}\n"

    (secret,) = scanner.scan("a.yaml", text.encode())

    assert (secret.spellings, secret.line, secret.confident) == ((CHOSEN, encoded), 5, True)


def test_a_placeholder_word_counts_only_where_a_word_begins(scanner):
    value = "Contest" + "2024!x"

    assert found(scanner, ".env", f"PASSWORD={value}") == [(value, True)]


@pytest.mark.parametrize(
    "write",
    [
        lambda key: key,
        lambda key: key.replace("\n", "\r\n"),
        lambda key: json.dumps({"type": "service_account", "private_key": key}),
        lambda key: "tls.key: |\n" + "".join(f"  {line}\n" for line in key.splitlines()),
        lambda key: " +\n".join(f'"{line}\\n"' for line in key.splitlines()),
        lambda key: key.replace("\n", " "),
        lambda key: key.rpartition("-----END")[0],
        lambda key: base64.encodebytes(key.encode()).decode(),
    ],
)
@pytest.mark.parametrize("label", ["RSA PRIVATE KEY", "PRIVATE KEY", "PGP PRIVATE KEY BLOCK"])
def test_a_private_key_is_one_secret_however_it_is_written(scanner, write, label):
    secrets = scanner.scan("tests/key.txt", write(fake.private_key(label=label)).encode())

    assert [(secret.kind, secret.confident) for secret in secrets] == [("private-key", True)]
