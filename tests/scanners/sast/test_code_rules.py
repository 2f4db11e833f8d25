"""Each code rule, with code that it must hit and code that it must miss."""

# ruff: noqa: E501 (a table reads best with one case on each line)

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.change import Blob
from rules.secops.weakness import Confidence
from scanners.blobs import File
from scanners.sast import ruff
from scanners.sast.built_in import SCANNERS
from scanners.sast.languages import go, java, javascript, python
from scanners.sast.syntax import SyntaxRules

POSSIBLE, LIKELY, CERTAIN = Confidence
WRAPPERS = {
    "py": "import hashlib, os, pickle, requests, shlex, ssl, subprocess, yaml\ndef f(x, db, request):\n    {}\n",
    "js": "const {{ exec, execSync, spawn }} = require('child_process')\nasync function f(x, db, req) {{\n{}\n}}\n",
    "go": "package a\nfunc f(x string, db *sql.DB, r *http.Request) {{\n{}\n}}\n",
    "java": "class A {{\nvoid f(String x, Statement db) throws Exception {{\n{}\n}}\n}}\n",
}
WRAPPERS["ts"] = WRAPPERS["tsx"] = WRAPPERS["js"]

HITS = [
    ("py", 'db.execute(f"SELECT * FROM users WHERE id = {x}")', "sql-injection", LIKELY),
    ("py", "db.execute(\"select * from users where name = '%s'\" % x)", "sql-injection", LIKELY),
    ("py", "db.execute(\"DELETE FROM a WHERE b = '{}'\".format(x))", "sql-injection", LIKELY),
    ("py", 'q = "SELECT a FROM b"\n    if x:\n        q += " WHERE c = " + x\n    db.execute(q)', "sql-injection", LIKELY),
    ("py", 'n = request.args["n"]\n    db.execute(text(f"SELECT a FROM b ORDER BY {n}"))', "sql-injection", CERTAIN),
    ("py", 'db.execute(f"SELECT * FROM {x} WHERE id = ?", [1])', "sql-injection", POSSIBLE),
    ("py", 'from django.db.models.expressions import RawSQL\n    RawSQL(x, [])', "sql-injection", POSSIBLE),
    ("py", "subprocess.run(x, shell=True)", "shell-injection", LIKELY),
    ("py", 'subprocess.run(["sh", "-c", f"ls {x}"])', "shell-injection", LIKELY),
    ("py", 'os.system("ping " + request.args["host"])', "shell-injection", CERTAIN),
    ("py", "from os import system as go\n    go(x)", "shell-injection", LIKELY),
    ("py", 'HOST = request.args["h"]\n    os.system("ping " + HOST)', "shell-injection", CERTAIN),
    ("py", 'c = "ls"\n    for c in x:\n        os.system(c)', "shell-injection", LIKELY),
    ("py", "os.system(unquote(x))", "shell-injection", LIKELY),
    ("py", "if x.insecure:\n        ssl._create_unverified_context()", "tls-unverified", POSSIBLE),
    ("js", "let code = ''\nconst run = () => eval(code)", "code-injection", LIKELY),
    ("py", "eval(x)", "code-injection", LIKELY),
    ("py", "exec(input())", "code-injection", CERTAIN),
    ("py", "pickle.loads(x)", "unsafe-deserialisation", POSSIBLE),
    ("py", "pickle.loads(request.data)", "unsafe-deserialisation", CERTAIN),
    ("py", "import marshal\n    marshal.loads(x)", "unsafe-deserialisation", POSSIBLE),
    ("py", "yaml.load(x, Loader=yaml.Loader)", "unsafe-deserialisation", LIKELY),
    ("py", "requests.get(x, verify=False)", "tls-unverified", LIKELY),
    ("py", "ssl._create_unverified_context()", "tls-unverified", LIKELY),
    ("py", "ssl.wrap_socket(x, ssl_version=ssl.PROTOCOL_SSLv3)", "old-protocol", LIKELY),
    ("py", "hashlib.md5(x)", "weak-hash", POSSIBLE),
    ("py", "from Crypto.Hash import MD5\n    MD5.new(x)", "weak-hash", POSSIBLE),
    ("py", "from Crypto.Cipher import DES\n    DES.new(x)", "weak-cipher", LIKELY),
    ("py", "from cryptography.hazmat.primitives.ciphers import modes\n    modes.ECB()", "weak-cipher", POSSIBLE),
    ("py", "from Crypto.PublicKey import RSA\n    RSA.generate(1024)", "weak-key", LIKELY),
    ("py", "os.chmod(x, 0o777)", "open-permissions", POSSIBLE),
    ("py", "import flask\n    app = flask.Flask(x)\n    app.run(debug=True)", "debugger-exposed", POSSIBLE),
    ("py", "import tarfile\n    tarfile.open(x).extractall()", "unsafe-archive", POSSIBLE),
    ("py", "import tempfile\n    tempfile.mktemp()", "unsafe-temporary-file", POSSIBLE),
    ("py", "from django.utils.safestring import mark_safe\n    mark_safe(x)", "unescaped-html", POSSIBLE),
    ("py", "import jinja2\n    jinja2.Environment(autoescape=False)", "unescaped-html", POSSIBLE),
    ("py", "from xml.etree import ElementTree\n    ElementTree.parse(x)", "unsafe-xml", POSSIBLE),
    ("py", "from xml.dom import minidom\n    minidom.parse(x)", "unsafe-xml", POSSIBLE),
    ("py", "import paramiko\n    c = paramiko.SSHClient()\n    c.set_missing_host_key_policy(paramiko.AutoAddPolicy)", "host-key-unverified", POSSIBLE),
    ("js", "await db.query(`SELECT * FROM users WHERE id = ${x}`)", "sql-injection", LIKELY),
    ("ts", "const q: string = \"select a from b where c = '\" + req.query.c + \"'\"\ndb.query<Row>(q)", "sql-injection", CERTAIN),
    ("js", "const { id } = req.params\ndb.query('SELECT a FROM b WHERE id=' + id)", "sql-injection", CERTAIN),
    ("js", "exec('ls ' + x, done)", "shell-injection", LIKELY),
    ("js", "require('child_process').execSync(`git show ${req.body.ref}`)", "shell-injection", CERTAIN),
    ("js", "spawn(x, [], { shell: true })", "shell-injection", LIKELY),
    ("js", "spawn('bash', ['-c', x])", "shell-injection", LIKELY),
    ("tsx", "return <b>{eval(x).trim(1)}</b>", "code-injection", LIKELY),
    ("js", "new Function('a', x)", "code-injection", LIKELY),
    ("js", "vm.runInNewContext(req.body.code)", "code-injection", CERTAIN),
    ("js", "const s = require('node-serialize')\ns.unserialize(x)", "unsafe-deserialisation", LIKELY),
    ("js", "new https.Agent({ rejectUnauthorized: false })", "tls-unverified", LIKELY),
    ("js", "process.env['NODE_TLS_REJECT_UNAUTHORIZED'] = '0'", "tls-unverified", LIKELY),
    ("js", "tls.connect({ minVersion: 'TLSv1' })", "old-protocol", POSSIBLE),
    ("js", "crypto.createCipheriv('aes-128-ecb', x, null)", "weak-cipher", LIKELY),
    ("js", "crypto.createHash('md5').update(x).digest('hex')", "weak-hash", POSSIBLE),
    ("js", "generateKeyPairSync('rsa', { modulusLength: 1024 })", "weak-key", LIKELY),
    ("go", "db.Query(fmt.Sprintf(\"SELECT a FROM b WHERE c = '%s'\", x))", "sql-injection", LIKELY),
    ("go", 'q := "DELETE FROM b WHERE c = " + r.FormValue("c")\ndb.ExecContext(ctx, q)', "sql-injection", CERTAIN),
    ("go", 'exec.CommandContext(ctx, "/bin/sh", "-c", "ls "+x).Run()', "shell-injection", LIKELY),
    ("go", 'vm := goja.New()\nvm.RunString(r.FormValue("js"))', "code-injection", CERTAIN),
    ("go", "gob.NewDecoder(r.Body).Decode(&x)", "unsafe-deserialisation", POSSIBLE),
    ("go", "c := &tls.Config{InsecureSkipVerify: true}", "tls-unverified", LIKELY),
    ("go", "c := &tls.Config{InsecureSkipVerify: true, VerifyConnection: pin}", "tls-unverified", POSSIBLE),
    ("go", "if insecure {\nc.InsecureSkipVerify = true\n}", "tls-unverified", POSSIBLE),
    ("go", 'switch x {\ncase "skip_verify":\nc.InsecureSkipVerify = true\n}', "tls-unverified", POSSIBLE),
    ("js", "db.exec('DELETE FROM a WHERE time < ' + sqlOffset)", "sql-injection", POSSIBLE),
    ("py", 'db.execute(\n        "SELECT a FROM b "\n        f"WHERE c = {x}"\n    )', "sql-injection", LIKELY),
    ("py", 'db.execute("""SELECT a FROM b WHERE c = %s""" % x)', "sql-injection", LIKELY),
    ("go", "c.InsecureSkipVerify = true", "tls-unverified", LIKELY),
    ("go", "c.HostKeyCallback = ssh.InsecureIgnoreHostKey()", "host-key-unverified", LIKELY),
    ("go", "c := tls.Config{MinVersion: tls.VersionTLS10}", "old-protocol", POSSIBLE),
    ("go", "des.NewCipher(key)", "weak-cipher", LIKELY),
    ("go", "md5.Sum(data)", "weak-hash", POSSIBLE),
    ("go", "rsa.GenerateKey(rand.Reader, 1024)", "weak-key", LIKELY),
    ("java", "db.executeQuery(\"SELECT a FROM b WHERE c = '\" + x + \"'\");", "sql-injection", LIKELY),
    ("java", 'String q = String.format("UPDATE a SET b = %s", x);\ndb.execute(q);', "sql-injection", LIKELY),
    ("java", 'Runtime.getRuntime().exec("ping " + x);', "shell-injection", LIKELY),
    ("java", 'Runtime.getRuntime().exec(new String[] {"sh", "-c", x});', "shell-injection", LIKELY),
    ("java", 'new ProcessBuilder("bash", "-c", request.getParameter("c"));', "shell-injection", CERTAIN),
    ("java", "ScriptEngine engine = null;\nengine.eval(x);", "code-injection", LIKELY),
    ("java", "new ObjectInputStream(file).readObject();", "unsafe-deserialisation", POSSIBLE),
    ("java", "new ObjectInputStream(request.getInputStream());", "unsafe-deserialisation", CERTAIN),
    ("java", "new XMLDecoder(in);", "unsafe-deserialisation", LIKELY),
    ("java", "mapper.enableDefaultTyping();", "unsafe-deserialisation", LIKELY),
    ("java", "new X509TrustManager() { public void checkServerTrusted(X509Certificate[] c, String a) { /* all */ } };", "tls-unverified", LIKELY),
    ("java", "new HostnameVerifier() { public boolean verify(String h, SSLSession s) { return true; } };", "tls-unverified", LIKELY),
    ("java", "link.setHostnameVerifier((host, session) -> true);", "tls-unverified", LIKELY),
    ("java", "client.verifier(NoopHostnameVerifier.INSTANCE);", "tls-unverified", LIKELY),
    ("java", 'SSLContext.getInstance("SSLv3");', "old-protocol", POSSIBLE),
    ("java", 'Cipher.getInstance("AES/ECB/PKCS5Padding");', "weak-cipher", LIKELY),
    ("java", 'MessageDigest.getInstance("MD5");', "weak-hash", POSSIBLE),
]  # fmt: skip

MISSES = [
    ("py", 'db.execute("SELECT * FROM users WHERE id = %s", (x,))'),
    ("py", 'db.execute(f"SELECT * FROM {TABLE} WHERE id = ?", (x,))'),
    ("py", 'db.execute("SELECT a FROM b WHERE c = %d" % x)'),
    ("py", 'subprocess.run("make test", shell=True)'),
    ("py", 'command = "make " + "test"\n    os.system(command)'),
    ("py", 'os.system(f"ls {shlex.quote(x)}")'),
    ("py", 'subprocess.run(["ls", x], check=True)'),
    ("py", 'model.eval()\n    ast.literal_eval(x)\n    eval("1 + 1")\n    # eval(x)\n    assert "eval(x)"'),
    ("py", "yaml.safe_load(x)\n    yaml.load(x, Loader=yaml.SafeLoader)"),
    ("py", "requests.get(x, verify=x)"),
    ("py", "hashlib.sha256(x)\n    hashlib.md5(x, usedforsecurity=False)"),
    ("js", "db.query('SELECT * FROM users WHERE id = $1', [x])"),
    ("js", "db.query(sql`SELECT * FROM users WHERE id = ${x}`)\ndb.query`SELECT a FROM b WHERE c = ${x}`"),
    ("js", "db.query(`SELECT a FROM b WHERE c = ${db.escape(x)}`)"),
    ("js", "db.get(`/select/${x}`)\nlog(`select one from ${x}`)"),
    ("js", "/a/.exec(x)\npattern.exec(x)\nexecSync('git status')\nspawn('git', ['show', x])"),
    ("js", "redis.eval(x)\neval('1')\nnew Function('return this')"),
    ("js", "const s = require('php-serialize')\ns.unserialize(x)"),
    ("js", "a({ rejectUnauthorized: true, minVersion: 'TLSv1.2', modulusLength: 2048 })"),
    ("js", "process.env.NODE_TLS_REJECT_UNAUTHORIZED === '0'"),
    ("js", "crypto.createCipheriv('aes-256-gcm', x, iv)\ncrypto.createHash('sha256')"),
    ("go", 'db.Query("SELECT a FROM b WHERE c = $1", x)'),
    ("go", 'db.Query(fmt.Sprintf("SELECT a FROM b WHERE c = $%d", len(args)), args...)'),
    ("go", 'const columns = "a, b"\ndb.Query("SELECT " + columns + " FROM c")'),
    ("go", 'exec.Command("ls", "-c", x)\nexec.Command("sh", "-c", "make")'),
    ("go", "expression.Eval(x)\ngob.NewDecoder(file)"),
    ("go", "c := tls.Config{InsecureSkipVerify: options.Insecure, MinVersion: tls.VersionTLS12}"),
    ("go", "aes.NewCipher(key)\nsha256.Sum256(data)\nrsa.GenerateKey(rand.Reader, 2048)"),
    ("java", 'db.prepareStatement("SELECT a FROM " + TABLE + " WHERE c = ?");'),
    ("java", 'Runtime.getRuntime().exec(new String[] {"ping", x});\nnew ProcessBuilder("ping", x);'),
    ("java", "expression.evaluate(x);\nmap.merge((a, b) -> true);"),
    ("java", "new X509TrustManager() { public void checkServerTrusted(X509Certificate[] c, String a) { pin(c); } };"),
    ("java", 'Cipher.getInstance("AES/GCM/NoPadding");\nCipher.getInstance("RSA/ECB/OAEPPadding");'),
    ("java", 'MessageDigest.getInstance("SHA-256");\nSSLContext.getInstance("TLSv1.3");'),
]  # fmt: skip


def wrapped(suffix, code):
    return File(f"a.{suffix}", WRAPPERS[suffix].format(code).encode())


def readings(file):
    return [each.read([file])[0] for each in SCANNERS if each.view(Blob(file.path, "")) is not None]


def weaknesses(file):
    found = readings(file)
    assert [reading.gap for reading in found if reading.gap] == []
    return [weakness for reading in found for weakness in reading.found]


@pytest.mark.parametrize(("suffix", "code", "kind", "confidence"), HITS)
def test_hits(suffix, code, kind, confidence):
    found = weaknesses(wrapped(suffix, code))
    assert {each.kind.name for each in found} == {kind}
    assert max(each.confidence for each in found) is confidence
    assert all(each.kind.cwe and each.kind.fix for each in found)


@pytest.mark.parametrize(("suffix", "code"), MISSES)
def test_misses(suffix, code):
    assert weaknesses(wrapped(suffix, code)) == []


def test_every_kind_of_every_language_has_a_hit():
    kinds = {"py": [*(rule.kind for rule in python.RULES), *(kind for kind, _ in ruff.RULES.values())]}
    kinds |= {
        suffix: [rule.kind for rule in each.RULES] for suffix, each in [("js", javascript), ("go", go), ("java", java)]
    }
    wanted = {(suffix, kind.name) for suffix, listed in kinds.items() for kind in listed}
    assert wanted <= {(suffix, kind) for suffix, _, kind, _ in HITS}


@pytest.mark.parametrize("suffix", ["py", "js"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("latin-1"),
        lambda text: text.replace("é", "\0").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(suffix, save):
    found = weaknesses(File(f"a.{suffix}", save('a = "é"\nb = "é"; eval(c)\n')))
    assert {(each.line, each.code) for each in found} == {(2, "eval(c)")}


def test_a_parameter_hides_a_constant_of_the_same_name():
    (found,) = weaknesses(File("a.js", b"const code = '1'\nfunction run(code) { eval(code) }\neval(code)\n"))
    assert found.line == 2


def test_a_branch_that_sets_fixed_text_does_not_excuse_the_other():
    assert weaknesses(wrapped("js", "let c = x\nif (db) { c = 'ls' }\nexec(c)"))


@pytest.mark.parametrize(
    "code",
    [
        "eval(" + "'a' + " * 5000 + "x)",
        "eval(" + "(" * 3000 + "x" + ")" * 3000 + ")",
        "let a = x\n" + "a = a + a\n" * 300 + "eval(a)",
        "{" * 2000 + "a = x" + "}" * 2000 + "\neval(a)",
    ],
    ids=["long sum", "deep brackets", "doubling", "deep blocks"],
)
def test_code_too_tangled_to_follow_counts_as_not_fixed(code):
    start = time.process_time()
    assert len(weaknesses(File("a.js", code.encode()))) == 1
    assert time.process_time() - start < 3


@settings(max_examples=150)
@given(st.sampled_from(HITS), st.integers(0, 200), st.integers(0, 8), st.text("(){}[]\"'`+%$,.\né", max_size=3))
def test_damaged_code_is_still_read(hit, at, cut, noise):
    suffix, code, *_ = hit
    file = wrapped(suffix, code[:at] + noise + code[at + cut :])
    (reading,) = SyntaxRules().read([file])
    assert all(each.code in file.data.decode() for each in reading.found)
