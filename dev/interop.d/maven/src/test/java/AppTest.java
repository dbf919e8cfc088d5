public class AppTest {
    @org.junit.Test
    public void answers() { org.junit.Assert.assertEquals(42, App.answer()); }
}
