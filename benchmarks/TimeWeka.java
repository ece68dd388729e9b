import weka.associations.AbstractAssociator;
import weka.associations.Associator;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

/** Given a file, an associator and its options, prints the seconds of the search and its rules. */
public class TimeWeka {
    public static void main(String[] arguments) throws Exception {
        Instances data = DataSource.read(arguments[0]);
        String[] options = java.util.Arrays.copyOfRange(arguments, 2, arguments.length);
        Associator miner = AbstractAssociator.forName("weka.associations." + arguments[1], options);
        long start = System.nanoTime();
        miner.buildAssociations(data);
        System.out.println((System.nanoTime() - start) / 1e9);
        System.out.println(miner);
    }
}
