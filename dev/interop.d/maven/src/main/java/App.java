class App {
    static int answer() { return 42; }
}
