import SquallCore
import SquallModel
import Testing

@testable import SquallSimulator

struct AreaTreeTests {
    @Test(arguments: [0, 1, 2, 7, 200]) func findsWhatALookAtEachWouldFind(count: Int) {
        var random = RandomStream(seed: UInt64(count))
        func area() -> Area {
            let corner = Point(Double(random.integer(below: 50)), Double(random.integer(below: 50)))
            return Area(corner, corner + Point(Double(random.integer(below: 12)), Double(random.integer(below: 12))))
        }
        let areas = (0..<count).map { _ in area() }
        let tree = AreaTree(areas)
        for query in (0..<100).map({ _ in area() }) {
            #expect(tree.indices(overlapping: query) == areas.indices.filter { areas[$0].overlaps(query) })
        }
    }
}
