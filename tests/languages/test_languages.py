"""One small shop in each language: a cart, a checkout that uses it, and a test."""

from typing import NamedTuple

import pytest

from pathfinder.codebase.imports import graph
from pathfinder.codebase.survey.report import survey
from pathfinder.codebase.usages.search import find_usages
from pathfinder.languages.api import comment_and_string_spans, find_symbols


class Shop(NamedTuple):
    """`files` starts with the cart, the checkout and the test. Each real use of `total` is marked USE."""

    files: dict[str, str]
    topology: str
    framework: str
    symbol: str = "Cart.total"


SHOPS = {
    "c": Shop(
        {
            "include/cart.h": "static inline int total(int n) {\n  return n;\n}\n",
            "src/checkout.c": '#include <stdio.h>\n#include "cart.h"\n#define TWICE total(2) /* USE */\n'
            'int pay(void) {\n  puts("total"); // total\n  return total(1); // USE\n}\n'
            "int other(int total) { return total; }\n",
            "tests/test_cart.c": "#include <unity.h>\n#include <cart.h>\nvoid t(void) { total(1); } // USE\n",
            "Makefile": "",
        },
        "c-project",
        "Unity",
        "total",
    ),
    "cpp": Shop(
        {
            "src/cart.h": "namespace shop {\nclass SHOP_EXPORT Cart {\n public:\n"
            "  int total() { return 1; }\n};\n}\n",
            "src/checkout.cc": '#include "cart.h"\nint pay(shop::Cart* cart) {\n  auto s = R"(total)";\n'
            "  return cart->total(); // USE\n}\n",
            "src/cart_test.cc": '#include "gtest/gtest.h"\n#include "src/cart.h"\n'
            "TEST(Cart, Sums) { Cart().total(); } // USE\n",
            "CMakeLists.txt": "",
        },
        "cpp-project",
        "GoogleTest",
    ),
    "csharp": Shop(
        {
            "Shop/Models/Cart.cs": "\ufeffnamespace Shop.Models;\r\npublic class Cart {\r\n"
            "  public int total() => 1;\r\n}\r\n",
            "Shop/Checkout.cs": "using Shop.Models;\nnamespace Shop {\n  class Checkout {\n    /// total\n"
            '    string Pay(Cart cart) => $"{cart.total()}"; // USE\n    string s = @"total";\n  }\n}\n',
            "Shop.Tests/CartTests.cs": "class CartTests { void A() { new Cart().total(); } } // USE\n",
            "Shop.Tests/Usings.cs": "global using Shop.Models;\n",
            "Shop.Tests/Shop.Tests.csproj": '<PackageReference Include="xunit" Version="2" />',
            "Shop/Shop.csproj": '<Project Sdk="Microsoft.NET.Sdk.Web">',
        },
        "aspnet-app",
        "xUnit",
    ),
    "ruby": Shop(
        {
            "app/models/cart.rb": "class Cart\n  def total\n    1\n  end\nend\n",
            "app/services/checkout.rb": 'class Checkout\n  def pay\n    puts "total" # total\n'
            '    "#{Cart.new.total}" # USE\n  end\n  def other(total) = total\nend\n',
            "spec/cart_spec.rb": 'require_relative "../app/models/cart"\nexpect(cart.total) # USE\n',
            "Gemfile": "gem 'rails'\n",
        },
        "rails-app",
        "RSpec",
    ),
    "php": Shop(
        {
            "src/Models/Cart.php": "<?php\nnamespace Shop\\Models;\nclass Cart {\n  function total() {}\n}\n",
            "src/Checkout.php": "<?php\nnamespace Shop;\nuse Shop\\Models\\{Cart as Basket};\n"
            "function pay(Basket $cart) {\n  $total = 'total'; # total\n  return $cart->total(); // USE\n}\n",
            "tests/CartTest.php": "<?php\nuse PHPUnit\\Framework\\TestCase;\n"
            "(new \\Shop\\Models\\Cart())->total(); // USE\n",
            "composer.json": '{"require": {"laravel/framework": "11"}}',
        },
        "php-web",
        "PHPUnit",
    ),
    "kotlin": Shop(
        {
            "src/main/kotlin/Cart.kt": "package shop.models\nclass Cart\n  private constructor(\n"
            "  n: Int\n) {\n  fun total() = 1\n}\n",
            "src/main/java/Checkout.java": "package shop;\nimport shop.models.Cart;\n"
            "class Checkout { int pay(Cart cart) { return cart.total(); } } // USE\n",
            "src/test/kotlin/CartTest.kt": "package shop.models\nimport kotlin.test.Test\n"
            'fun a(cart: Cart) {\n  println("total")\n  println("${cart.total()}") // USE\n}\n',
            "build.gradle.kts": "",
        },
        "jvm-project",
        "kotlin.test",
    ),
    "swift": Shop(
        {
            "Sources/Shop/Cart.swift": "public struct Cart {\n  func total() -> Int { 1 }\n}\n",
            "Sources/Shop/Checkout.swift": 'func pay(cart: Cart) {\n  print("total") // total\n'
            '  print("\\(cart.total())") // USE\n}\n',
            "Tests/ShopTests/CartTests.swift": "import XCTest\n@testable import Shop\n"
            "func a() { Cart().total() } // USE\n",
            "Package.swift": "",
        },
        "swift-package",
        "XCTest",
    ),
}


@pytest.fixture(params=SHOPS)
def shop(request, project):
    for path, text in SHOPS[request.param].files.items():
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_bytes(text.encode())
    return SHOPS[request.param]


def test_imports_lead_to_the_cart(shop, project):
    cart, checkout, test, *_ = shop.files
    imports = graph.build(project)
    assert {(edge.source, edge.target) for edge in imports.edges} == {(checkout, cart), (test, cart)}
    assert (imports.unresolved, imports.skipped, imports.unparsed) == ([], {}, [])


def test_the_survey_finds_the_topology_and_the_tests(shop, project):
    report = survey(project)
    assert report["topology"] == shop.topology
    assert [(each["example"], each["frameworks"]) for each in report["tests"]] == [
        (list(shop.files)[2], [shop.framework])
    ]


def test_usages_are_the_marked_lines(shop, project):
    cart, _, test, *_ = shop.files
    usages = find_usages(project, "total")
    line = next(number for number, text in enumerate(shop.files[cart].split("\n"), 1) if "total" in text)
    assert [(each.path, each.line, each.name) for each in usages.definitions] == [(cart, line, shop.symbol)]
    assert {(each.path, each.line, each.test) for each in usages.references} == {
        (path, number, path == test)
        for path, text in shop.files.items()
        for number, line in enumerate(text.split("\n"), 1)
        if "USE" in line
    }


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        (
            "a.c",
            "typedef struct { int x; } point;\nstruct later;\nchar *name(void) { int y; }",
            "point point.x name",
        ),
        ("a.cc", "template <class T> T& Stack<T>::top() const {}\nTEST(A, B) {}", "Stack.top"),
        (
            "a.rb",
            "module A\n  class B::C\n    K = 1\n    def self.ok? = true\n  end\nend",
            "A A.B.C A.B.C.K A.B.C.ok?",
        ),
        ("a.kt", "@Target(FUNCTION) public annotation class FromJson\n", "FromJson"),
        ("a.swift", "extension Cart {\n  init() { let x = 1 }\n}", "Cart Cart.init"),
    ],
)
def test_definitions(path, text, names):
    assert [symbol.name for symbol in find_symbols(path, text)] == names.split()


@pytest.mark.parametrize(
    ("path", "text", "spans"),
    [
        ("a.rb", "=begin\nx\n=end\ny = 'é' # z", ["=begin\nx\n=end", "'é'", "# z"]),
        ("a.php", "<b><?php $a = '//'; # c", ["<b>", "'//'", "# c"]),
        ("a.cs", 'var a = $"x{b}"; /* c */', ['$"x', '"', "/* c */"]),
    ],
)
def test_comments_and_strings(path, text, spans):
    assert [text[span.start : span.end] for span in comment_and_string_spans(path, text)] == spans


@pytest.mark.parametrize(("header", "name"), [("", "SumsKt"), ('@file:JvmName("Totals")\n', "Totals")])
def test_java_imports_the_functions_of_a_kotlin_file(project, header, name):
    (project / "Sums.kt").write_text(f"{header}package a\nfun total() = 1\n")
    (project / "B.java").write_text(f"package b;\nimport a.{name};\nclass B {{}}\n")
    assert [(edge.source, edge.target) for edge in graph.build(project).edges] == [("B.java", "Sums.kt")]
