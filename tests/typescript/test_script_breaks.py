import pytest

from tests.support.breaks import compare, named, sites


def breaks(folder, before, after):
    return compare(folder, {"a.ts": before}, {"a.ts": after}).breaking_changes


@pytest.mark.parametrize(
    ("before", "after", "told"),
    [
        ("export function f() {}", "", "`f` is removed"),
        ("export function f() {}", "function f() {}", "`f` is no longer exported"),
        ("export default function f() {}", "export function f() {}", "`default` is no longer"),
        ("export function f(a) {}", "export function f(a, b) {}", "required parameter `b` is added"),
        ("export default (a) => {}", "export default (a, b) => {}", "required parameter `b` is added"),
        ("export const f = (a?: 1) => {}", "export const f = (a: 1) => {}", "parameter `a` becomes required"),
        ("export function f(a: 1 | 2) {}", "export function f(a: 1) {}", "type of parameter `a` changes"),
        ("export function f(): A[] {}", "export function f(): A[] | null {}", "return type changes"),
        ("export function f(p: { a: 1 }) {}", "export function f(p: { a: 1; b: 2 }) {}", "type of parameter `p`"),
        ("export function f(p: { a: 1; b: 2 }) {}", "export function f(p: { a: 1 }) {}", "type of parameter `p`"),
        ("export function f(p: { a?: 1 }) {}", "export function f(p: { a: 1 }) {}", "type of parameter `p`"),
        ("export function f(p: { a: 1 }) {}", "export function f(p: { a: 1; m(): 2 }) {}", "type of parameter `p`"),
        ("export function f(): { a: 1; b?: 2 } {}", "export function f(): { a: 1 } {}", "return type changes"),
        ("export function f(): { a: 1 } {}", "export function f(): { a?: 1 } {}", "return type changes"),
        ("export function f() {}", "export async function f() {}", "becomes async"),
        ("export interface I { a: 1; b: 2 }", "export interface I { a: 1 }", "`I.b` is removed"),
        ("export interface I { a: 1 }", "export interface I { a: 1; b(): void }", "required member `b` is added"),
        ("export type I = { a?: 1 }", "export type I = { a: 1 }", "`I.a`: it becomes required"),
        ("export interface I { a: string }", "export interface I { a: number }", "its type changes"),
        ("export type T = 'a' | 'b'", "export type T = 'a'", "its type narrows"),
        ("export enum E { A, B }", "export enum E { A }", "`E.B` is removed"),
        ("export class C { m() {} }", "export class C { private m() {} }", "it becomes private"),
        ("export class C { m(a) {} }", "export class C { m(a, b) {} }", "required parameter `b` is added"),
        ("export class C {}", "export class C { constructor(a) {} }", "`C.constructor`: required parameter `a`"),
        ("export class C { a = 1 }", "export class C { readonly a = 1 }", "read-only"),
    ],
)
def test_a_break_is_told_once(tmp_path, before, after, told):
    (found,) = breaks(tmp_path, before, after)
    assert told in found.detail


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("export function f(a, { x }) {}", "export function f(b, { y }, c = 1, d?: 2) {}"),
        ("export function f({ a }: { a: 1 }) {}", "export function f({ a }: { b?: { c: 3 }; a: 1 | 2 }) {}"),
        ("export function f(): { a?: 1 } {}", "export function f(): { a: 1; b: 2 } {}"),
        ("export function f(a) {}", "export const f = (a) => {}"),
        ("export function f(a: 1): A | null {}", "export function f(a: 1 | 2): A {}"),
        ("export function f(g: (a: 1) => 'x') {}", 'export function f(g: (\n  b: 1,\n) => "x") {}'),
        ("export function f(): Promise<1> {}", "export async function f(): Promise<1> {}"),
        ("export interface I { m(): void }", "export type I = { m: () => void; b?: 2 }"),
        ("export class C { a = 1 }", "export class C { get a() { return 1 } set a(v) {} b = 2 }"),
        ("export class C { private a() {} #b = 1; constructor() {} }", "export class C {}"),
        ("function f() {}\nexport const a = 1", "export const a = 2"),
        ("export function f() { go() }", "export function g() { go() }\nexport { g as f }"),
        ("export default function f() { go() }", "export default function g() { go() }"),
    ],
)
def test_a_compatible_change_is_no_break(tmp_path, before, after):
    assert breaks(tmp_path, before, after) == []


def test_a_break_lists_the_calls_that_no_longer_fit(tmp_path):
    before = {"a.ts": "export function f(a) {}", "b.ts": 'import { f } from "./a";\nf(1);\nf(1, 2);\n'}
    (found,) = compare(tmp_path, before, {"a.ts": "export function f(a, b) {}"}).breaking_changes
    assert sites(found) == ["b.ts:2"]


def test_a_barrel_that_drops_a_name_strands_its_importers(tmp_path):
    before = {"a.ts": "export const x = 1", "index.ts": 'export * from "./a";', "b.ts": 'import { x } from ".";'}
    found = compare(tmp_path, before, {"index.ts": "export {};"}).breaking_changes
    assert (named(found), sites(found[0])) == (["REMOVED index.ts x"], ["b.ts:1"])


def test_a_renamed_type_is_one_break_however_many_signatures_name_it(tmp_path):
    source = "export class Cart { sum() { return 1 } }\nexport function f(a: Cart[]): Promise<Cart | null> {}\n"
    assert named(breaks(tmp_path, source, source.replace("Cart", "Basket"))) == ["RENAMED a.ts Cart"]


def test_a_file_that_becomes_a_folder_or_gets_types_is_the_same_module(tmp_path):
    text = "export function f() {}"
    report = compare(
        tmp_path, {"a.js": text, "b.ts": text}, {"a.js": None, "a.ts": text, "b.ts": None, "b/index.ts": text}
    )
    assert report.breaking_changes == []
