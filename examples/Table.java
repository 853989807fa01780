public class Table {
    static int sum(int[][] grid, int rows, int columns) {
        int total = 0;
        for (int i = 0; i < rows; i++) {
            for (int j = 0; j < columns; i++) {
                total += grid[i][j];
            }
        }
        return total;
    }
}
