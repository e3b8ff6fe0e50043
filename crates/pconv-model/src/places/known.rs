//! Names that decide a function's origin where the profile has no path that would.

use std::collections::HashSet;
use std::sync::OnceLock;

use foldhash::fast::RandomState;

/// A set of words, written with spaces between them.
pub(super) struct Words {
    text: &'static str,
    set: OnceLock<HashSet<&'static str, RandomState>>,
}

impl Words {
    const fn new(text: &'static str) -> Self {
        Self { text, set: OnceLock::new() }
    }

    pub(super) fn contains(&self, word: &str) -> bool {
        self.set.get_or_init(|| self.text.split_whitespace().collect()).contains(word)
    }
}

/// Top-level modules of Python's standard library, without leading underscores.
pub(super) static PYTHON_STANDARD: Words = Words::new(
    "abc annotationlib argparse array ast asyncio atexit base64 bdb binascii bisect blake2 bz2
    cPickle cProfile cStringIO calendar cgi cmath cmd code codecs codeop collections collections_abc
    colorsys compat_pickle compileall compression concurrent configparser contextlib contextvars copy
    copy_reg copyreg csv ctypes curses dataclasses datetime dbm decimal difflib dis distutils doctest
    elementtree email encodings enum errno faulthandler fcntl filecmp fileinput fnmatch fractions
    ftplib functools future__ gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib
    heapq hmac html http httplib imaplib imp importlib inspect io ipaddress itertools json keyword
    linecache locale logging lsprof lzma mailbox markupbase marshal math md5 mimetypes mmap msvcrt
    multiprocessing netrc nt ntpath numbers opcode operator optparse os pathlib pdb pickle pkgutil
    platform plistlib poplib posix posixpath posixsubprocess pprint profile profiling pstats pty pwd
    py_abc py_compile pydatetime pydecimal pydoc pyexpat pyio queue quopri random re reprlib resource
    runpy sched secrets select selectors sha1 sha2 sha256 sha3 sha512 shelve shlex shutil signal site
    sitebuiltins smtplib socket socketserver sqlite3 sre sre_compile sre_constants sre_parse ssl stat
    statistics string stringprep strptime struct subprocess symtable sys sysconfig tarfile tempfile
    termios textwrap thread threading threading_local time timeit tkinter token tokenize tomllib
    traceback tracemalloc types typing unicodedata unittest urllib urllib2 urlparse uuid warnings wave
    weakref weakrefset webbrowser winapi winreg wsgiref xml xmlrpc zipfile zipimport zlib zoneinfo",
);

/// Widely used Python packages, by the name that is imported. py-spy cuts `site-packages` off its
/// paths, so only the name tells `django/db/utils.py` from `shop/db/utils.py`.
pub(super) static PYTHON_LIBRARIES: Words = Words::new(
    "Bio Crypto Cryptodome IPython MySQLdb OpenSSL PIL PyPDF2 PyQt5 PyQt6 PySide6 _distutils_hack
    _pytest absl accelerate aiobotocore aiofiles aiohttp aiosqlite airflow alembic allauth altair amqp
    annotated_types anthropic anyio apscheduler arrow asgiref astroid astropy asyncpg attr attrs
    authlib azure babel bcrypt billiard black bleach blinker bokeh boto boto3 botocore bottle bs4 bson
    cachetools canonicaljson cattrs cbor2 celery cerberus certifi cffi channels chardet
    charset_normalizer cheroot cherrypy click cloudpickle colorama commonmark corsheaders coverage
    cryptography cssselect cv2 cycler daphne dash dask dataclasses_json datasets dateparser dateutil
    ddtrace debug_toolbar decorator defusedxml dill distributed django django_filters django_redis dns
    docker docutils docx dotenv dramatiq duckdb elasticsearch email_validator engineio et_xmlfile
    eventlet exceptiongroup factory faker falcon fastapi fastavro feedparser filelock flake8 flask
    flask_login flask_restful flask_sqlalchemy flax fontTools frozendict frozenlist fsspec gensim
    geopandas gevent git google googleapiclient gradio graphene graphql greenlet grpc gunicorn h11 h2
    h5py hpack html2text html5lib httpcore httplib2 httptools httpx huggingface_hub humanize hypercorn
    hypothesis idna imageio importlib_metadata importlib_resources inflect ipykernel isodate isort
    itsdangerous jax jaxlib jedi jinja2 jmespath joblib jose jsonpickle jsonschema jupyter_client
    jupyter_core jwt kafka keras kiwisolver kombu kubernetes langchain langchain_core lark libcst
    lightgbm lightning litestar llvmlite loguru lxml mako markdown markdown2 markdown_it markupsafe
    marshmallow matplotlib mistune mock mongoengine more_itertools motor mpl_toolkits mpmath msgpack
    msgspec multidict mypy mysql nacl natsort netaddr networkx newrelic nltk numba numexpr numpy
    oauthlib omegaconf onnx onnxruntime openai openpyxl opentelemetry orjson packaging pandas paramiko
    parsel parso passlib pathspec patsy pdfminer peewee pendulum pexpect phonenumbers pika pint pip pkg_resources
    platformdirs plotly pluggy ply polars prettytable prometheus_client prompt_toolkit psutil psycopg
    psycopg2 pyarrow pyasn1 pycparser pydantic pydantic_core pydantic_settings pygame pyglet pygments
    pylint pymongo pymysql pyparsing pypdf pyproj pyramid pyrsistent pyspark pytest pytorch_lightning
    pytz quart rapidfuzz rasterio ray rdflib redis referencing regex reportlab requests rest_framework
    rich rq rsa ruamel s3fs s3transfer sanic scapy scipy scrapy seaborn selenium sentry_sdk setuptools
    shapely simplejson simpy six skimage sklearn slugify sniffio socketio sortedcontainers soupsieve
    spacy sphinx sqlalchemy sqlglot sqlmodel sqlparse starlette statsmodels strawberry streamlit
    structlog sympy tables tabulate tenacity tensorflow textual thinc threadpoolctl tiktoken tokenizers
    toml tomli tomlkit toolz torch torchaudio torchvision tornado tortoise tqdm traitlets transformers
    treq trio twisted typeguard typer typing_extensions tzlocal ujson unidecode urllib3 uvicorn uvloop
    vine voluptuous waitress wcwidth weasyprint webob websocket websockets werkzeug whitenoise wrapt
    wtforms xarray xgboost xlrd xlsxwriter xmltodict yaml yappi yarl zarr zipp zmq zope",
);

/// The first parts of the import paths in Go's standard library.
pub(super) static GO_STANDARD: Words = Words::new(
    "archive bufio bytes cmp compress container context crypto database debug embed encoding errors
    expvar flag fmt go hash html image index internal io iter log maps math mime net os path plugin
    reflect regexp runtime slices sort strconv strings structs sync syscall testing text time type
    unicode unique unsafe vendor weak",
);

/// The crates that come with Rust.
pub(super) static RUST_STANDARD: Words = Words::new(
    "__rustc alloc compiler_builtins core panic_abort panic_unwind proc_macro std std_detect test",
);

/// The namespaces of C++ libraries that are compiled into the programs that use them.
pub(super) static CPP_LIBRARIES: Words = Words::new(
    "Catch Eigen Poco YAML absl arrow asio benchmark boost cereal cv doctest fmt folly glm google grpc
    grpc_core leveldb llvm nlohmann pugi pybind11 ranges rapidjson re2 rocksdb simdjson spdlog tbb
    testing thrust tinyxml2 toml",
);

/// The shared libraries of the system and of interpreters, in lower case and without versions.
pub(super) static SYSTEM_OBJECTS: Words = Words::new(
    "advapi32 clr clrjit combase coreclr dyld gdi32 kernel32 kernelbase ld
    libc libc++ libc++abi libclrjit
    libcoreclr libdispatch libdl libdyld libgcc_s libgfortran libgomp libjava libjli libjvm libm
    libmvec libnet libnio libnode libobjc libomp libperl libphp libpthread libpython libresolv librt
    libruby libstdc++ libsystem libunwind libutil libzip msvcp msvcr msvcrt ntdll ole32 opengl32 rpcrt4
    ucrtbase ucrtbased user32 vcruntime win32u wow64 ws2_32",
);

/// The folders of glibc's sources that show in most profiles.
pub(super) static GLIBC_FOLDERS: Words = Words::new(
    "csu ctype dirent elf gmon iconv io libio locale malloc math misc nptl posix setjmp signal
    stdio-common stdlib string time wcsmbs",
);

/// Files of libstdc++ that allocate, and whose names a program is unlikely to have too.
pub(super) static LIBSTDCXX_FILES: Words = Words::new(
    "alloc_traits.h allocated_ptr.h basic_string.h basic_string.tcc deque.tcc fstream.tcc
    hashtable_policy.h list.tcc new_allocator.h shared_ptr.h shared_ptr_base.h sstream.tcc
    std_function.h std_thread.h unique_ptr.h unordered_map.h unordered_set.h vector.tcc",
);

/// The function templates of C++'s standard library that are often inlined into a program.
pub(super) static STD_TEMPLATES: Words = Words::new(
    "accumulate binary_search construct copy copy_if count_if emplace_back find find_if for_each
    iter_swap lower_bound make_heap make_pair make_shared make_unique max_element min_element move
    move_backward nth_element partial_sort pop_heap push_heap remove_if sort stable_sort swap transform
    uninitialized_copy unique upper_bound",
);

/// Programs that run other people's code, without versions.
pub(super) static INTERPRETERS: Words = Words::new(
    "bun deno dotnet java lua luajit mono node nodejs perl php php-cgi php-fpm pypy python pythonw ruby",
);

/// Functions of the C library and of a program's start-up that show in most profiles.
pub(super) static C_FUNCTIONS: Words = Words::new(
    "_fini _init _start brk calloc cfree clock_gettime clone clone3 close cos epoll_wait exit exp fclose
    fflush fgets fopen fprintf fputs frame_dummy fread free fwrite log malloc malloc_consolidate mcount
    memchr memcmp memcpy memmove memset mmap mprotect msort_with_tmp munmap nanosleep open open64 poll
    pow printf puts qsort qsort_r read realloc sin snprintf sprintf sqrt sscanf start_thread strcat
    strchr strcmp strcpy strdup strlen strncmp strncpy strstr strtod strtol syscall sysmalloc
    unlink_chunk vfprintf vsnprintf write",
);

/// The first parts of the packages that come with the JVM and its languages.
pub(super) static JVM_STANDARD: Words =
    Words::new("clojure com.sun groovy java javax jdk kotlin scala sun");

/// Those who publish widely used JVM libraries.
pub(super) static JVM_LIBRARIES: Words = Words::new(
    "akka android androidx cats ch.qos com.alibaba com.amazonaws com.datastax com.esotericsoftware
    com.fasterxml com.github com.google com.ibm com.microsoft com.mongodb com.mysql com.netflix
    com.oracle com.rabbitmq com.squareup com.typesafe com.zaxxer feign freemarker graphql io.dropwizard
    io.github io.grpc io.ktor io.lettuce io.micrometer io.micronaut io.netty io.opentelemetry
    io.prometheus io.quarkus io.reactivex io.smallrye io.undertow io.vertx it.unimi jakarta junit
    kotlinx liquibase net.bytebuddy net.sf okhttp3 okio one.profiler oracle org.antlr org.apache
    org.aspectj org.bouncycastle org.bson org.codehaus org.eclipse org.elasticsearch org.flywaydb
    org.glassfish org.gradle org.h2 org.hibernate org.jboss org.jetbrains org.joda org.jooq org.json
    org.jsoup org.junit org.mariadb org.mockito org.mozilla org.mybatis org.objectweb org.openjdk
    org.postgresql org.slf4j org.springframework org.sqlite org.thymeleaf org.xerial org.xnio org.yaml
    play reactor redis retrofit2 software.amazon zio",
);

/// Accounts under `com.github` and `io.github` whose libraries run threads of their own, and so are
/// not always called by the program.
pub(super) static JVM_LIBRARY_ACCOUNTS: Words = Words::new(
    "benmanes bucket4j classgraph dockerjava kagkarlsson luben resilience4j shyiko tomakehurst",
);

/// The first parts of the namespaces of widely used .NET and PHP libraries.
pub(super) static NAMESPACED_LIBRARIES: Words = Words::new(
    "AWSSDK Amazon AngleSharp AutoMapper Autofac Avalonia Aws Azure BenchmarkDotNet Cake Carbon Castle
    Composer Confluent CsvHelper Dapper Doctrine Drupal FluentValidation Google Grpc GuzzleHttp Hangfire
    HtmlAgilityPack Humanizer Illuminate Laminas Laravel League Magento Markdig MassTransit MediatR
    MessagePack Microsoft MongoDB Monolog MySql MySqlConnector NHibernate NLog NUnit Nette Newtonsoft
    NodaTime Npgsql OpenTelemetry PHPUnit PhpOffice PhpParser Polly Predis Psr Quartz RabbitMQ Ramsey
    RestSharp Serilog SixLabors SkiaSharp Slim StackExchange Swashbuckle Symfony Twig Xunit YamlDotNet
    Zend log4net yii",
);
