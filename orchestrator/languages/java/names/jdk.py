"""As much of the JDK, JUnit and Mockito as is needed to follow the repository's own types through it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.surfaces import Entry
from orchestrator.languages.java.names.steps import VARIADIC

NUMBERS = ("byte", "short", "char", "int", "long", "float", "double")
BOXES = {name: name.title() for name in (*NUMBERS, "boolean")} | {"char": "Character", "int": "Integer"}
UNBOXED = {box: name for name, box in BOXES.items()}
TABLE_PACKAGES = ("java.", "org.junit.", "org.mockito.")
"""The types of these go by their simple names."""
ROOT_PACKAGES = frozenset({"java", "javax", "jakarta", "jdk", "sun", "android", "com", "org", "net", "io"})

_JAVA_LANG = """
    Appendable AutoCloseable Boolean Byte CharSequence Character Class ClassLoader ClassValue Cloneable Comparable
    Deprecated Double Enum Float FunctionalInterface InheritableThreadLocal Integer Iterable Long Math Module
    ModuleLayer Number Object Override Package Process ProcessBuilder ProcessHandle Readable Record Runnable Runtime
    SafeVarargs SecurityManager Short StackTraceElement StackWalker StrictMath String StringBuffer StringBuilder
    SuppressWarnings System Thread ThreadDeath ThreadGroup ThreadLocal Throwable Void Exception Error
"""

# A type, its bases, and then groups of methods, each after its result. Several types may share a row. A single letter
# is a type parameter, and `_` some type of a library. Without parentheses, a method takes any arguments.
# In a row that starts with `@`, the first method is the one that a lambda implements.
_TABLE = """
Object: String toString(); int hashCode(); boolean equals(Object); Class<Self> getClass(); Object clone();
    _ finalize notify notifyAll(); _ wait
array<E>: Self clone()
Enum<E> < Comparable<E>: String name(); int ordinal(); array<E> values(); E valueOf(String)
String < CharSequence Comparable<String> Serializable: int indexOf lastIndexOf; array<String> split;
    String substring trim strip replace replaceAll toLowerCase toUpperCase format formatted valueOf join repeat
CharSequence: int length(); char charAt(int); _ subSequence
StringBuilder StringBuffer < CharSequence Appendable: Self append insert
Appendable: _ append
Throwable Exception RuntimeException: String getMessage getLocalizedMessage(); Throwable getCause(); _ printStackTrace
Class<T> < AnnotatedElement: T cast newInstance; array<T> getEnumConstants; String getName getSimpleName
AnnotatedElement Method Field Parameter Executable: A getAnnotation getDeclaredAnnotation(Class<A>);
    array<A> getAnnotationsByType(Class<A>)
@Runnable: _ run()
Thread < Runnable: _ start interrupt join
@AutoCloseable Closeable: _ close()
InputStream Reader < Closeable: int read available; _ skip mark reset ready
OutputStream Writer < Closeable: _ write flush append
@Comparable<T>: int compareTo(T)
@Supplier<T>: T get()
@Callable<T>: T call()
@Consumer<T>: _ accept(T)
@BiConsumer<T,U>: _ accept(T,U)
@Predicate<T>: boolean test(T); Self and or(Predicate<T>); Self negate(); Predicate<A> not(Predicate<A>)
@BiPredicate<T,U>: boolean test(T,U)
@Function<T,R>: R apply(T); Function<T,A> andThen(Function<R,A>)
@BiFunction<T,U,R>: R apply(T,U)
@IntFunction<R>: R apply(int)
@ToIntFunction<T> ToLongFunction<T> ToDoubleFunction<T>: _ applyAsInt applyAsLong applyAsDouble(T)
UnaryOperator<T> < Function<T,T>:
BinaryOperator<T> < BiFunction<T,T,T>:
@Comparator<T>: int compare(T,T); Self reversed(); Comparator<A> comparing(Function<A,B>);
    Comparator<A> comparingInt comparingLong comparingDouble(Function<A,B>); Self thenComparing(Function<T,B>)
Iterable<T>: Iterator<T> iterator(); _ forEach(Consumer<T>); Spliterator<T> spliterator()
Iterator<E>: E next(); boolean hasNext(); _ remove(); _ forEachRemaining(Consumer<E>)
ListIterator<E> < Iterator<E>: E previous()
Enumeration<E>: E nextElement(); boolean hasMoreElements()
Collection<E> AbstractCollection<E> < Iterable<E>: Stream<E> stream parallelStream(); int size(); _ clear();
    boolean add addAll remove removeAll retainAll contains containsAll isEmpty; boolean removeIf(Predicate<E>);
    array<A> toArray(array<A>); array<Object> toArray()
List<E> < Collection<E>: E get set remove getFirst getLast removeFirst removeLast; List<E> subList reversed;
    ListIterator<E> listIterator; _ sort(Comparator<E>); _ replaceAll(UnaryOperator<E>); int indexOf lastIndexOf;
    List<A> of(A...); List<A> copyOf(Collection<A>)
ArrayList<E> AbstractList<E> CopyOnWriteArrayList<E> Vector<E> Stack<E> LinkedList<E> < List<E>:
    E peek pop push poll peekFirst peekLast pollFirst pollLast elementAt firstElement lastElement
Set<E> < Collection<E>: Set<A> of(A...); Set<A> copyOf(Collection<A>)
HashSet<E> LinkedHashSet<E> AbstractSet<E> EnumSet<E> SortedSet<E> NavigableSet<E> TreeSet<E> < Set<E>: E first last
Queue<E> < Collection<E>: E peek poll remove element take; boolean offer
PriorityQueue<E> BlockingQueue<E> LinkedBlockingQueue<E> ConcurrentLinkedQueue<E> < Queue<E>:
Deque<E> ArrayDeque<E> < Queue<E>: E pop getFirst getLast peekFirst peekLast pollFirst pollLast removeFirst removeLast;
    Iterator<E> descendingIterator()
Map<K,V>: V get put remove getOrDefault putIfAbsent replace; Set<K> keySet(); Collection<V> values(); int size();
    Set<Entry<K,V>> entrySet(); _ forEach(BiConsumer<K,V>); V computeIfAbsent(K,Function<K,V>); _ clear putAll;
    V compute computeIfPresent(K,BiFunction<K,V,V>); V merge(K,V,BiFunction<V,V,V>);
    boolean containsKey containsValue isEmpty
HashMap<K,V> LinkedHashMap<K,V> AbstractMap<K,V> EnumMap<K,V> IdentityHashMap<K,V> WeakHashMap<K,V> Hashtable<K,V>
    ConcurrentMap<K,V> ConcurrentHashMap<K,V> SortedMap<K,V> NavigableMap<K,V> TreeMap<K,V> < Map<K,V>:
Entry<K,V>: K getKey(); V getValue setValue
Optional<T>: T get orElse orElseGet orElseThrow; Optional<A> of ofNullable(A); Self or; Self filter(Predicate<T>);
    Optional<R> map(Function<T,R>); Optional<R> flatMap(Function<T,Optional<R>>); Stream<T> stream();
    _ ifPresent(Consumer<T>); _ ifPresentOrElse(Consumer<T>,Runnable); boolean isPresent isEmpty
Stream<T>: Self filter takeWhile dropWhile(Predicate<T>); Self peek(Consumer<T>); Self sorted(Comparator<T>);
    Self sorted(); Self distinct limit skip parallel sequential; Stream<R> map(Function<T,R>); long count();
    Stream<R> flatMap(Function<T,Stream<R>>); _ mapToInt mapToLong mapToDouble(Function<T,R>); List<T> toList();
    _ forEach forEachOrdered(Consumer<T>); boolean anyMatch allMatch noneMatch(Predicate<T>); Iterator<T> iterator();
    Optional<T> findFirst findAny(); Optional<T> min max(Comparator<T>); Optional<T> reduce(BinaryOperator<T>);
    T reduce(T,BinaryOperator<T>); R collect(Collector<T,A,R>); Stream<A> of(A...);
    Stream<A> concat(Stream<A>,Stream<A>)
Collectors: Collector<A,_,List<A>> toList toUnmodifiableList(); Collector<A,_,Set<A>> toSet toUnmodifiableSet();
    Collector<A,_,Map<K,V>> toMap toUnmodifiableMap(Function<A,K>,Function<A,V>); Collector<A,_,String> joining;
    Collector<A,_,Map<K,V>> toMap(Function<A,K>,Function<A,V>,BinaryOperator<V>);
    Collector<A,_,Map<K,List<A>>> groupingBy(Function<A,K>)
StreamSupport: Stream<A> stream(Spliterator<A>,boolean)
Arrays: List<A> asList(A...); Stream<A> stream(array<A>); A copyOf(A,int); _ sort(array<A>,Comparator<A>)
Collections: List<A> singletonList(A); Set<A> singleton(A); _ sort(List<A>,Comparator<A>);
    List<A> unmodifiableList(List<A>); Set<A> unmodifiableSet(Set<A>); Map<A,B> unmodifiableMap(Map<A,B>)
Objects: A requireNonNull(A); A requireNonNull(A,_)
AtomicReference<T> ThreadLocal<T> Reference<T> WeakReference<T> SoftReference<T> Future<T>: T get getAndSet
CompletableFuture<T> CompletionStage<T> < Future<T>: T join(); CompletableFuture<R> thenApply(Function<T,R>);
    _ thenAccept(Consumer<T>); CompletableFuture<R> thenCompose(Function<T,CompletionStage<R>>)
Assertions Assert: A assertThrows assertThrowsExactly assertInstanceOf(Class<A>,Object...)
Mockito BDDMockito InOrder: A mock(Class<A>); A spy(A); A verify(A,Object...); Then<A> then(A); InOrder inOrder;
    Stubber doThrow doReturn doAnswer doNothing doCallRealMethod willThrow willReturn willAnswer willDoNothing
Stubber: A when given(A)
Then<T>: T should
"""


class LibraryType(NamedTuple):
    variables: tuple[str, ...] = ()
    bases: tuple[Chain, ...] = ()
    methods: dict[str, list[Entry]] = {}


def is_in_java_lang(name: str) -> bool:
    return name in _JAVA_LANG.split()


def library_type(name: str) -> LibraryType:
    """By its simple name. One that is not in the table has no known methods."""
    return _types().get(name) or LibraryType()


@cache
def method_names() -> frozenset[str]:
    return frozenset(name for each in _types().values() for name in each.methods)


@cache
def _types() -> dict[str, LibraryType]:
    types = {}
    for row in re.split(r"\n(?! )", _TABLE.strip()):
        header, _, groups = row.partition(":")
        heirs, _, bases = header.removeprefix("@").partition(" < ")
        for heir in heirs.split():
            variables, methods = _variables(heir), dict[str, list[Entry]]()
            for position, group in enumerate(groups.split(";") if groups else ()):
                for name, entry in _methods(group, variables, is_abstract=position == 0 and row[0] == "@"):
                    methods.setdefault(name, []).append(entry)
            types[heir.partition("<")[0]] = LibraryType(variables, _chains(bases), methods)
    return types


def _methods(group: str, of_type: tuple[str, ...], *, is_abstract: bool) -> Iterator[tuple[str, Entry]]:
    head, _, parameters = group.partition("(")
    result, *names = head.split()
    parameters = re.sub(r"(\w+)\.\.\.", r"array<\1>", parameters or "_...")
    modifiers = ("abstract",) * is_abstract + (VARIADIC,) * ("..." in group or "(" not in group)
    variables = tuple(name for name in _variables(group) if name not in of_type)
    entry = Entry("method", _chains(result)[0], (), _chains(parameters), variables, modifiers)
    return ((name, entry) for name in names)


def _variables(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(re.findall(r"\b[A-Z]\b", text)))


def _chains(text: str) -> tuple[Chain, ...]:
    levels: list[list[Chain]] = [[]]
    for word in re.findall(r"\w+|[<>]", text):
        if word == "<":
            levels.append([])
        elif word == ">":
            arguments = levels.pop()
            levels[-1][-1] = chains.outside(levels[-1][-1][0][1], *arguments)
        elif _variables(word) or word == chains.SELF:
            levels[-1].append(chains.variable(word))
        else:
            levels[-1].append(chains.outside(word.strip("_")))
    return tuple(levels[0])
