use super::*;
use crate::testing::stacks;

/// Checks rows of `name|file|object => package origin`, which make one profile together.
fn check(rows: &[&str]) {
    let rows: Vec<_> = rows.iter().map(|row| row.split_once(" => ").unwrap()).collect();
    let frames: Vec<&str> = rows.iter().map(|(frame, _)| *frame).collect();
    let profile = stacks(&[(&frames, 1)]);
    let packages = Packages::of(&profile);
    for (function, (frame, expected)) in profile.symbols.function_ids().zip(rows) {
        let Package { name, origin } = packages.package(function);
        assert_eq!(format!("{name} {}", origin.name()), expected, "{frame}");
    }
}

#[test]
fn a_launcher_need_not_have_the_name_of_its_package() {
    check(&[
        "<module>|/srv/env/bin/sphinx-build => sphinx-build library",
        "main|/srv/env/lib/python3.12/site-packages/sphinx/cmd/build.py => sphinx library",
        "main|/srv/env/bin/report => env own",
        "<module>|/srv/tools/bin/deploy => tools own",
    ]);
}

#[test]
fn python_with_whole_paths() {
    check(&[
        "<module>|/srv/app/bench.py => bench own",
        "f|/srv/app/shop/db/models.py => shop own",
        "f|queue.py => queue own",
        "f|/srv/app/.venv/lib/python3.12/site-packages/django/db/utils.py => django library",
        "f|/opt/conda/envs/x/lib/python3.9/site-packages/six.py => six library",
        "f|/usr/lib/python3/dist-packages/yaml/__init__.py => yaml library",
        "f|/usr/lib64/python3.13t/json/decoder.py => json runtime",
        "f|<frozen importlib._bootstrap> => importlib runtime",
        "f|pandas/_libs/lib.pyx => pandas library",
        "f|/srv/app/.venv/bin/django => django library",
        "__init__|<string> => builtins runtime",
        "wrapper|<class 'argmap'> compilation 4 => builtins runtime",
        "(idle)|~ => builtins runtime",
        "<built-in method builtins.sum>|~ => builtins runtime",
        "<method 'append' of 'list' objects>|~ => builtins runtime",
        "<built-in method posix.stat>|~ => os runtime",
        "<method 'execute' of 'sqlite3.Cursor' objects>|~ => sqlite3 runtime",
        "<method 'reduce' of 'numpy.ufunc' objects>|~ => numpy library",
        "<function Cursor.execute at 0x7f00>|~ => builtins runtime",
    ]);
}

#[test]
fn python_run_by_a_relative_path() {
    check(&[
        "<module>|main.py => main own",
        "f|/srv/app/helpers.py => app own",
        "<module>|/srv/app/shop/__init__.py => shop own",
        "f|/srv/app/shop/db/models.py => shop own",
    ]);
}

#[test]
fn python_on_windows() {
    check(&[
        r"<module>|C:\work\app\main.py => main own",
        r"f|C:\work\app\shop\cart.py => shop own",
        r"f|C:\work\app\lib\helpers.py => lib own",
        r"f|C:\work\app\venv\Lib\site-packages\flask\app.py => flask library",
        r"f|C:\Program Files\Python312\Lib\re\_parser.py => re runtime",
        r"f|C:\Users\me\miniconda3\lib\threading.py => threading runtime",
        r"f|c:/python38/lib/json/decoder.py => json runtime",
        r"f|\\server\tools\Python312\Lib\csv.py => csv runtime",
        r"f|\\?\C:\work\app\venv\lib\site-packages\six.py => six library",
        r"f||c:\python312\dlls\_ssl.pyd => ssl runtime",
        r"<module>|C:\work\app\venv\Scripts\pytest.exe\__main__.py => pytest library",
    ]);
}

#[test]
fn the_spellings_of_a_windows_folder_are_one_folder() {
    check(&[
        r"<module>|c:/work/app/main.py => main own",
        r"f|C:\Work\App\shop\db\models.py => shop own",
        r"f|\\?\C:\work\app\billing\tax\rates.py => billing own",
    ]);
}

#[test]
fn other_languages_on_windows() {
    check(&[
        r"f|C:\shop\node_modules\@babel\core\a.js => @babel/core library",
        r"f|C:\shop\vendor\twig\twig\src\Template.php => twig/twig library",
        r"f|C:\Ruby32-x64\lib\ruby\3.2.0\set.rb => set runtime",
    ]);
    check(&[
        r"shop::main|C:\shop\src\main.rs => shop own",
        r"lang_start|library\std\src\rt.rs => std runtime",
        r"find|/rust/deps\hashbrown-0.15.2\src\raw.rs => std runtime",
        r"next|C:\Users\me\.cargo\registry\src\index\memchr-2.7.4\src\a.rs => memchr library",
    ]);
    check(&[
        r"main|d:\shop\main.cpp|D:\shop\x64\shop.exe => shop own",
        r"f|c:\vs\vc\tools\msvc\14.40\include\vector|D:\shop\x64\shop.exe => libstdc++ runtime",
        r"f|C:\Program Files (x86)\Windows Kits\10\Include\ucrt\stdio.h|D:\shop.exe => libc runtime",
        r"f||C:/WINDOWS/System32/d3d11.dll => d3d11 runtime",
        r"f||\Device\HarddiskVolume3\Windows\System32\dxgi.dll => dxgi runtime",
        r"f||\SystemRoot\system32\NTOSKRNL.EXE => kernel runtime",
        r"f||D:\shop\x64\cart.dll => cart own",
    ]);
}

#[test]
fn python_with_paths_cut_short() {
    check(&[
        "<module>|manage.py => manage own",
        "f|django/db/models/query.py => django library",
        "f|shop/models.py => shop own",
        "f|json/encoder.py => json runtime",
        "f|functools.py => functools runtime",
    ]);
    check(&[
        "<module>|shop.py => shop own",
        "f|__init__.py => (unknown) library",
        "f|encoder.py => (unknown) library",
        "f|functools.py => functools runtime",
    ]);
}

#[test]
fn node() {
    check(&[
        "f|/srv/shop/src/server.js => shop own",
        "f|/srv/shop/src/routes/cart.ts => shop own",
        "f|/srv/shop/node_modules/express/node_modules/qs/lib/parse.js => qs library",
        "f|/srv/shop/node_modules/.pnpm/a@1/node_modules/@babel/core/a.js => @babel/core library",
        r"f|C:\shop\node_modules\lodash\lodash.js => lodash library",
        "f|node:internal/modules/cjs/loader => node runtime",
        "(garbage collector) => v8 runtime",
        "RegExp: ^a+ => builtins runtime",
    ]);
}

#[test]
fn go() {
    check(&[
        "main.main|/srv/shop/main.go => main own",
        "github.com/acme/shop/cart.(*Cart).Total|/srv/shop/cart/cart.go => github.com/acme/shop own",
        "github.com/a/md/text.F|/go/pkg/mod/github.com/a/md@v1.7.0/text/f.go => github.com/a/md library",
        "gopkg.in/yaml%2ev3.Marshal|/srv/shop/vendor/gopkg.in/yaml.v3/y.go => gopkg.in/yaml library",
        "net/http.(*conn).serve|/usr/local/go/src/net/http/server.go => net/http runtime",
        "slices.Sort[go.shape.[]a/b.T]|slices/sort.go => slices runtime",
        "aeshashbody|/usr/local/go/src/runtime/asm_amd64.s => runtime runtime",
    ]);
    check(&[
        "runtime.main||/bin/shop => runtime runtime",
        "github.com/acme/shop/cart.Total||/bin/shop => github.com/acme/shop own",
        "go.uber.org/zap.(*Logger).Info||/bin/shop => go.uber.org/zap library",
    ]);
}

#[test]
fn rust() {
    check(&[
        "std::rt::lang_start => std runtime",
        "shop::main => shop own",
        "<alloc::vec::Vec<T> as shop_core::Total>::total => shop_core own",
        "<&mut serde_json::de::Deserializer<R> as serde::de::Deserializer>::f => serde_json library",
        "core::ptr::drop_in_place<shop::Cart> => std runtime",
        "malloc => libc runtime",
    ]);
    check(&[
        "billing::total|/srv/shop/billing/src/lib.rs => billing own",
        "billing::tax|/rustc/1a2b/library/core/src/ptr/mod.rs => billing own",
        "regex_syntax::f|/u/.cargo/registry/src/index/regex-syntax-0.8.5/src/a.rs => regex_syntax library",
        "next<u8>|/u/.cargo/registry/src/index/memchr-2.7.4/src/a.rs => memchr library",
    ]);
}

#[test]
fn c_and_cpp() {
    check(&[
        "_start||/srv/build/shop => libc runtime",
        "main|/srv/main.c|/srv/build/shop => shop own",
        "price||/srv/build/libcart.so => libcart own",
        "deflate||/usr/lib/x86_64-linux-gnu/libz.so.1.2.13 => libz library",
        "malloc|./malloc/malloc.c|/lib/libc-2.28.so => libc runtime",
        "step|/srv/third_party/sqlite/sqlite3.c|/srv/build/shop => sqlite library",
        "void std::sort<shop::Item*>(shop::Item*)||/srv/build/shop => libstdc++ runtime",
        "std::vector<int> shop::ids<int>()||/srv/build/shop => shop own",
        "f|/usr/include/boost/any.hpp|/srv/build/shop => boost library",
        "vfs_read||[kernel.kallsyms] => kernel runtime",
        "py::get:/v/lib/python3.12/site-packages/django/db.py => django library",
        r"RtlAllocateHeap||C:\Windows\System32\ntdll.dll => ntdll runtime",
        "gc_collect||/usr/bin/python3.11 => python runtime",
        "f||/v/lib/python3.11/site-packages/numpy/_core/_umath.cpython-311.so => numpy library",
        "libsystem_c.dylib`qsort => libsystem_c runtime",
        "do_lookup_x|./elf/./elf/dl-lookup.c => libc runtime",
        "sysmalloc|malloc/malloc/arena.c => libc runtime",
        "call_init|dl-init.c => libc runtime",
        "_M_get_node|stl_tree.h => libstdc++ runtime",
        "allocate|new_allocator.h => libstdc++ runtime",
        "restock|stock.cpp => stock own",
        "work => (unknown) library",
    ]);
}

#[test]
fn java_and_dotnet() {
    check(&[
        "java/lang/Thread.run => java/lang runtime",
        "org/apache/catalina/core/Valve.invoke => org/apache/catalina library",
        "org.hibernate.internal.Session.load(Object) => org.hibernate library",
        "Lcom/acme/shop/cart/Cart;::total => com/acme/shop own",
        "Interpreter => jvm runtime",
    ]);
    check(&[
        "System.Private.CoreLib.il!System.String.Concat(class System.String) => System runtime",
        "Shop.Web!Shop.Cart.Total() => Shop.Web own",
        "Newtonsoft.Json!Newtonsoft.Json.JsonConvert.Serialize() => Newtonsoft.Json library",
        "instance void [Npgsql] Npgsql.Command::Run() => Npgsql library",
        "ntdll!RtlUserThreadStart => ntdll runtime",
    ]);
}

#[test]
fn several_languages_in_one_profile() {
    check(&[
        "runtime.mallocgc => runtime runtime",
        "org.hibernate.Session.load => org.hibernate library",
        "System.Linq!System.Linq.Enumerable.Sum() => System runtime",
        "shop::main => shop own",
    ]);
}

#[test]
fn php_and_ruby() {
    check(&[
        "{main}|/srv/shop/public/index.php => shop own",
        "Twig\\Template->render|/srv/shop/vendor/twig/twig/src/Template.php => twig/twig library",
        "loadClass|/srv/shop/vendor/composer/ClassLoader.php => composer library",
        "php::md5|php:internal => builtins runtime",
        "App\\Cart::total => App own",
    ]);
    check(&[
        "total|/srv/shop/lib/cart.rb => shop own",
        "call|/usr/lib/ruby/gems/3.2.0/gems/rack-test-2.1.0/lib/rack/test.rb => rack-test library",
        "add|/usr/lib/ruby/3.2.0/set.rb => set runtime",
        "each [c function] => builtins runtime",
    ]);
}

#[test]
fn installed_code_keeps_its_package_under_its_portable_path() {
    use layouts::Kind::{CSource, GoSource, Object, RustSource, Script};
    for (kind, path, expected) in [
        (Script, "/v/lib/python3.12/site-packages/django/db.py", "django library"),
        (Script, "/usr/lib/python3.12/json/encoder.py", "json runtime"),
        (Script, "/usr/lib/python3.12/lib-dynload/_ssl.cpython-312.so", "ssl runtime"),
        (Script, r"C:\Python312\Lib\turtle.py", "turtle runtime"),
        (Script, "/srv/shop/node_modules/@babel/core/a.js", "@babel/core library"),
        (Script, "/usr/lib/ruby/gems/3.2.0/gems/rack-3.1.0/lib/rack.rb", "rack library"),
        (Script, "/usr/lib/ruby/3.2.0/set.rb", "set runtime"),
        (RustSource, "/u/.cargo/registry/src/index/memchr-2.7.4/src/a.rs", "memchr library"),
        (RustSource, "/rustc/1a2b/library/core/src/ptr/mod.rs", "std runtime"),
        (GoSource, "/go/pkg/mod/github.com/a/md@v1.7.0/f.go", "github.com/a/md library"),
        (CSource, "/usr/bin/../lib/gcc/12/../../../include/c++/12/vector", "libstdc++ runtime"),
        (CSource, "/usr/include/boost/any.hpp", "boost library"),
        (CSource, "/usr/include/x86_64-linux-gnu/bits/string.h", "libc runtime"),
        (Object, "/usr/lib/x86_64-linux-gnu/libz.so.1.2.13", "libz library"),
        (Object, "/nix/store/abc-zlib-1.3/lib/libz.so", "libz library"),
    ] {
        let portable = portable::installed_path(path).unwrap();
        assert!(!paths::is_absolute(&portable), "{portable}");
        assert_eq!(portable::portable(&portable), portable);
        for path in [path, &portable] {
            let PackageRef { name, origin } = layouts::installed_package(path, kind).unwrap();
            assert_eq!(format!("{name} {}", origin.name()), expected, "{path}");
        }
    }
}

#[test]
fn a_project_may_name_its_folders_as_normalize_does() {
    check(&[
        "shop::main|crates/shop/src/main.rs => shop own",
        "billing::total|rust/billing/src/lib.rs => billing own",
    ]);
    check(&[
        "boot|system/init.h|/srv/shop => shop own",
        "sort|stdlib/sort.c|/srv/shop => shop own",
        "run|system/core/Router.php => system own",
    ]);
}

#[test]
fn a_package_is_named_alike_in_every_build_and_run() {
    check(&[
        "main||/srv/target/deps/shop-0123456789abcdef => shop own",
        "f||/tmp/perf-4021.map => perf own",
    ]);
    check(&[
        "java/lang/Thread.run => java/lang runtime",
        "com/acme/Cart$$Lambda$12/0x0000000800c01234.run => com/acme own",
    ]);
}

#[test]
fn the_longest_pattern_overrules_and_outlasts_a_filter() {
    let frames = ["shop::main", "shop::gen::table", "grep::find", "shop_db::get", "core::hash"];
    let mut profile = stacks(&[(&frames, 1)]);
    let pattern = |text| [Pattern::new(text).unwrap()];
    profile.set_origins(&pattern("grep"), &pattern("*::gen::*"));
    profile.set_origins(&[], &pattern("gr*"));
    let without_main = profile.hiding(&[true, false, false, false, false]).unwrap();
    let packages = Packages::of(&without_main);
    let origins: Vec<_> =
        without_main.symbols.function_ids().map(|id| packages.package(id).origin).collect();
    assert_eq!(origins, [Origin::Library, Origin::Own, Origin::Own, Origin::Runtime]);
}

#[test]
fn javascript_outside_node_modules() {
    check(&[
        "f|/srv/app/main.ts => app own",
        "f|/srv/app/npm/tasks/run/a.js => app own",
        "f|/deno-dir/npm/registry.example/@acme/slug/4.0.1/index.js => @acme/slug library",
        "f|https://jsr.io/@std/yaml/1.0.5/parse.ts => @std/yaml library",
        "f|https://deno.land/x/oak@v12.6.1/router.ts => oak library",
        "f|https://deno.land/std@0.224.0/path/mod.ts => std library",
        "f|https://esm.sh/v135/@preact/signals@1.2.0/es2022/a.mjs => @preact/signals library",
        "f|/root/.bun/install/cache/zod@3.23.8@@@1/lib/index.mjs => zod library",
        "f|http://localhost/node_modules/.vite/deps/lodash-es_chunk.js?v=1.a => lodash-es library",
        "f|http://localhost/node_modules/.vite/deps/@acme_slug_sub.js => @acme/slug library",
        "f|http://localhost/node_modules/.vite/deps/react-C8d_Tesp.js => react library",
        "f|http://localhost/node_modules/.vite/deps/chunk-C8dYTesp.js => (shared chunks) library",
        "f|http://localhost/node_modules/.vite/deps/eslint-markdown.js => eslint-markdown library",
        "f|http://localhost/@vite/client => vite library",
    ]);
}

#[test]
fn own_code_beside_lambdas_libraries() {
    check(&[
        "f|/var/task/tables.py => task own",
        "f|/var/task/shop/cart.py => task own",
        "f|/var/task/six.py => six library",
        "f|/opt/python/current/app/views.py => app own",
    ]);
}

#[test]
fn rust_with_paths_cut_short_or_built_by_bazel() {
    check(&[
        "shop::main|shop/src/main.rs => shop own",
        "shop::cart::total|src/cart/mod.rs => shop own",
        "billing::tax|billing/src/lib.rs => billing own",
        "alloc::vec::from_elem|alloc/src/raw_vec.rs => std runtime",
        "csv::reader::Reader::new|csv-1.3.0/src/reader.rs => csv library",
        "serde::de::visit|src/de/mod.rs => serde library",
    ]);
    check(&[
        "shop::main|shop/src/main.rs => shop own",
        "memchr::find|external/crates__memchr-2.7.4/src/lib.rs => memchr library",
    ]);
}

#[test]
fn jvm_groups_that_programs_and_libraries_share() {
    check(&[
        "java.lang.Thread.run => java.lang runtime",
        "com.github.benmanes.caffeine.Cache.drain => com.github.benmanes library",
        "io.github.someone.shop.Main.main => io.github.someone own",
        "com.github.other.csv.Reader.next => com.github.other library",
    ]);
    check(&[
        "com.acme.shop.Main.main => com.acme.shop own",
        "com.acme.io.grpc.Server.start => com.acme.io own",
        "com.acme.ui.shadow.blur.Kernel.run => com.acme.ui own",
        "com.acme.shaded.guava.cache.Cache.get => guava.cache library",
        "com.acme.libs.org.slf4j.Logger.info => org.slf4j library",
        "io.github.other.csv.Reader.next => io.github.other library",
    ]);
}
